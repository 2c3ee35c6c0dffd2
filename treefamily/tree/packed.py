"""The splits of many nodes, packed into flat arrays for the kernels."""

from collections.abc import Hashable, Sequence

import attrs
import numpy as np

from .arrays import BoolArray, FloatArray, IntArray, Records, filled, offsets, ranges
from .lazy import lazy
from .midpoints import decimal_midpoints, midpoints
from .schema import Schema
from .splits import Multiway, Split, Subset, Surrogate, Threshold, count_branches

THRESHOLD = 0
MULTIWAY = 1
SUBSET = 2

#: One test of one feature. A threshold test leads to branch `low` or `high`. A test of categories owns `n_levels`
#: rows of the level table from `first_level`; each is a (code, branch) pair, and their codes rise.
TEST = np.dtype(
    [
        *[(name, np.int32) for name in ("kind", "feature", "n_branches", "low", "high", "n_levels")],
        ("first_level", np.intp),
        *[(name, np.float64) for name in ("threshold", "below", "above", "agreement", "adjusted")],
        ("on_codes", np.bool_),  # a threshold on ordered categories, which cannot place an unseen one
        ("missing", np.int32),  # under `Fallback.CHOSEN`, the branch for a row that no test can place
    ],
    align=True,
)
#: In place of the branch for missing values, until the tree is grown: none came by, so they will take the heaviest.
HEAVIEST_BRANCH = -1
#: In place of a test's `below`, until the tree is grown: its threshold is to be lowered to a training value.
TO_BE_LOWERED = np.nan
NO_LEVELS = np.zeros((0, 2), np.int32)


@attrs.frozen(eq=False, slots=False)
class PackedSplits:
    """For each node, `count` tests from position `first`: none at a leaf, else its split and then its surrogates."""

    first: IntArray
    count: IntArray
    tests: Records
    levels: IntArray = NO_LEVELS

    @classmethod
    def single(cls, tests: Records, levels: IntArray = NO_LEVELS) -> "PackedSplits":
        """One test a node."""
        return cls(np.arange(len(tests)), filled(len(tests), 1, np.intp), tests, levels)

    @classmethod
    def none(cls, n_nodes: int) -> "PackedSplits":
        return cls(np.zeros(n_nodes, np.intp), np.zeros(n_nodes, np.intp), np.zeros(0, TEST))

    @classmethod
    def concatenate(cls, parts: Sequence["PackedSplits"]) -> "PackedSplits":
        if len(parts) == 1:
            return parts[0]
        n_tests = np.array([len(part.tests) for part in parts])
        n_levels = np.array([len(part.levels) for part in parts])
        n_nodes = [len(part.first) for part in parts]
        # Records are joined as bytes, which NumPy does many times faster than field by field.
        tests = np.concatenate([part.tests.view(np.uint8) for part in parts]).view(TEST)
        tests["first_level"] += offsets(n_levels)[:-1].repeat(n_tests)
        return cls(
            np.concatenate([part.first for part in parts]) + offsets(n_tests)[:-1].repeat(n_nodes),
            np.concatenate([part.count for part in parts]),
            tests,
            np.concatenate([part.levels for part in parts]),
        )

    def take(self, nodes: IntArray) -> "PackedSplits":
        return PackedSplits(self.first[nodes], self.count[nodes], self.tests, self.levels)

    def without(self, leaves: BoolArray) -> "PackedSplits":
        """The same splits, except at `leaves`."""
        if not np.count_nonzero(leaves):
            return self
        return PackedSplits(self.first, self.count * ~leaves, self.tests, self.levels)

    def placed(self, nodes: IntArray, n_nodes: int) -> "PackedSplits":
        """Hand these splits to `nodes`, out of `n_nodes` that are otherwise leaves."""
        first = np.zeros(n_nodes, np.intp)
        first[nodes] = self.first
        count = np.zeros(n_nodes, np.intp)
        count[nodes] = self.count
        return PackedSplits(first, count, self.tests, self.levels)

    def compact(self) -> "PackedSplits":
        """A copy that holds only the tests and levels in use, in node order."""
        tests = self.tests.take(ranges(self.first, self.count))
        levels = NO_LEVELS
        if len(self.levels):
            levels = self.levels.take(ranges(tests["first_level"], tests["n_levels"]), axis=0)
            tests["first_level"] = offsets(tests["n_levels"])[:-1]
        return PackedSplits(offsets(self.count)[:-1], self.count.copy(), tests, levels)

    def followed_by(self, extra: "PackedSplits") -> "PackedSplits":
        """Give each node its own tests and then those that it has in `extra`."""
        both = PackedSplits.concatenate([self, extra])
        woven = both.take(np.arange(len(both.first)).reshape(2, -1).T.ravel()).compact()
        return PackedSplits(woven.first[::2].copy(), self.count + extra.count, woven.tests, woven.levels)

    def primary(self, field: str) -> IntArray:
        """An integer field of each node's own split. 0 at a leaf."""
        if not len(self.tests):
            return np.zeros(len(self.first), np.intp)
        is_inner = np.minimum(self.count, 1)
        return self.tests[field][self.first * is_inner] * is_inner

    @lazy
    def n_branches(self) -> IntArray:
        return self.primary("n_branches")

    @lazy
    def families(self) -> IntArray:
        """The children of node `i` are `families[i]:families[i + 1]`, if all children are counted from 0."""
        return offsets(self.n_branches)

    def with_primary(self, field: str, values: IntArray) -> "PackedSplits":
        """A copy with a new integer field, given for each node, in the nodes' own splits."""
        tests = self.tests.copy()
        inner = self.count.nonzero()[0]
        tests[field][self.first[inner]] = values[inner]
        return attrs.evolve(self, tests=tests)

    def round_midpoints(self) -> None:
        """Make each threshold that lies halfway between its neighbours the short decimal that it stands for."""
        tests = self.tests
        below = tests["below"].copy()
        above = tests["above"].copy()
        halfway = ((below < above) & (tests["threshold"] == midpoints(below, above))).nonzero()[0]
        tests["threshold"][halfway] = decimal_midpoints(below[halfway], above[halfway])

    def unpack(self, node: int, schema: Schema) -> tuple[Split | None, tuple[Surrogate, ...]]:
        """The split and the surrogates of one node."""
        if not self.count[node]:
            return None, ()
        own, *others = self.tests[self.first[node] : self.first[node] + self.count[node]]
        surrogates = []
        for test in others:
            split, branches = self._unpack_test(test, schema)
            assert not isinstance(split, Multiway)
            surrogates.append(Surrogate(split, branches, float(test["agreement"]), float(test["adjusted"])))
        return self._unpack_test(own, schema)[0], tuple(surrogates)

    def _unpack_test(self, test: np.void, schema: Schema) -> tuple[Split, tuple[int, ...]]:
        kind, position, _, low, high, n_levels, first_level, threshold, below, above, *_ = test.item()
        feature = schema.features[position]
        if kind == THRESHOLD:
            return Threshold(feature.name, threshold, (below, above) if below < above else None), (low, high)
        levels = self.levels[first_level : first_level + n_levels].tolist()
        groups: dict[int, list[Hashable]] = {branch: [] for branch in sorted({branch for _, branch in levels})}
        for code, branch in levels:
            groups[branch].append(feature.categories[code])
        if kind == MULTIWAY:
            return Multiway(feature.name, [category for (category,) in groups.values()]), tuple(groups)
        return Subset(feature.name, groups.values()), tuple(groups)

    @classmethod
    def pack(cls, nodes: Sequence[tuple[Split | None, Sequence[Surrogate]]], schema: Schema) -> "PackedSplits":
        """The inverse of `unpack`, for many nodes."""
        tests: list[tuple[float, ...]] = []
        levels: list[tuple[int, int]] = []

        def add(split: Split, branches: Sequence[int], n_branches: int, agreement: float, adjusted: float) -> None:
            start = (schema.positions[split.feature], n_branches)
            if isinstance(split, Threshold):
                between = split.between or (0.0, 0.0)
                figures = split.threshold, *between, agreement, adjusted
                on_codes = schema[split.feature].has_categories and split.threshold < np.inf
                tests.append((THRESHOLD, *start, *branches, 0, 0, *figures, on_codes, 0))
                return
            groups = [(category,) for category in split.categories] if isinstance(split, Multiway) else split.groups
            codes = schema[split.feature].codes
            pairs = sorted((codes[c], branch) for branch, group in zip(branches, groups, strict=True) for c in group)
            kind = MULTIWAY if isinstance(split, Multiway) else SUBSET
            tests.append((kind, *start, 0, 0, len(pairs), len(levels), 0, 0, 0, agreement, adjusted, False, 0))
            levels.extend(pairs)

        for own, surrogates in nodes:
            if own is not None:
                n_branches = count_branches(own)
                add(own, range(n_branches), n_branches, 0, 0)
                for other in surrogates:
                    add(other.split, other.branches, n_branches, other.agreement, other.adjusted)
        count = np.array([0 if own is None else 1 + len(surrogates) for own, surrogates in nodes], np.intp)
        return cls(offsets(count)[:-1], count, np.array(tests, TEST), np.array(levels, np.int32).reshape(-1, 2))


def threshold_tests(features: IntArray, thresholds: FloatArray) -> Records:
    tests = np.zeros(len(features), TEST)
    tests["feature"] = features
    tests["threshold"] = thresholds
    tests["n_branches"] = 2
    tests["high"] = 1
    return tests


def midpoint_tests(features: IntArray, below: FloatArray, above: FloatArray) -> Records:
    """Tests that cut halfway between these values. `round_midpoints` can round them later, all at once."""
    tests = threshold_tests(features, midpoints(below, above))
    tests["below"] = below
    tests["above"] = above
    return tests


def category_tests(kind: int, features: IntArray, n_levels: IntArray, n_branches: IntArray | int) -> Records:
    """Tests whose levels lie end to end, in order."""
    tests = np.zeros(len(features), TEST)
    tests["kind"] = kind
    tests["feature"] = features
    tests["n_branches"] = n_branches
    tests["first_level"] = offsets(n_levels)[:-1]
    tests["n_levels"] = n_levels
    return tests
