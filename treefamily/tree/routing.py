"""The one router: it sends rows down splits in growing, pruning and predicting alike.

A row takes the branch of the first test that can place it. If none can, the tree's `Fallback` divides it among the
children. Weight that no child takes stays at the node, and gets the node's own prediction.
"""

import enum
from functools import partial

import attrs
import numpy as np

from .arrays import TIE, FloatArray, IntArray, Records, filled, offsets
from .cohort import Cohort, CohortArrays, InParts, all_at_once
from .compiled import Cells, Index, inlined, kernel
from .packed import MULTIWAY, THRESHOLD, PackedSplits
from .schema import Schema

#: What the router gives in place of a branch: no test could place the row, or the row stays at the node.
UNDECIDED = -1
STAYS = -2
#: In place of the next free slot of a child whose members are not wanted.
NOT_MOVED = -1
#: The code of a category that training never saw.
UNSEEN = -1.0
#: Dividing rows among branches may make this many copies at one step, or four for each row if that is more.
MAX_COPIES = 100_000_000

Moved = tuple[IntArray, FloatArray, IntArray]


class Fallback(enum.IntEnum):
    """Where a row goes when no test of a node can place it."""

    NODE = 0  #: Nowhere: the row stops at the node, and gets its prediction.
    HEAVIEST = 1  #: Down the heaviest branch. On a tie the row stops at the node.
    ALL = 2  #: Down every branch, in proportion to its weight.
    CHOSEN = 3  #: Down the branch that was chosen for such rows together with the split.


@attrs.frozen(eq=False)
class Routes:
    """Where the tests of some nodes send the members of their cohort.

    Attributes:
        branches: For each member, its branch, `UNDECIDED` or `STAYS`.
        families: The children of node `i` are `families[i]:families[i + 1]`.
        sizes: For each child, the number of members that a test placed there.
        weights: For each child, the weight that the node's own split placed there, leaving surrogates aside.
        undecided: For each node, the number of members that no test placed.
    """

    cohort: Cohort
    splits: PackedSplits
    branches: IntArray
    families: IntArray
    sizes: IntArray
    weights: FloatArray
    undecided: IntArray
    in_parts: InParts

    @classmethod
    def find(cls, cells: Cells, cohort: Cohort, splits: PackedSplits, in_parts: InParts = all_at_once) -> "Routes":
        families = splits.families
        branches = np.empty(len(cohort.rows), np.int32)
        tallies = np.zeros(families[-1], np.intp), np.zeros(families[-1]), np.zeros(len(cohort), np.intp)
        placed = np.empty(len(branches)), branches
        place = partial(_place_members, cells, cohort.arguments, arguments(splits), families, placed, tallies)
        in_parts(place, cohort.sizes)
        return cls(cohort, splits, branches, families, *tallies, in_parts)

    @property
    def n_children(self) -> IntArray:
        return self.splits.n_branches

    def with_fallback(self, fallback: Fallback, schema: Schema, weights: FloatArray | None = None) -> "Children":
        """Settle where the undecided members go.

        Args:
            weights: The children's weights for the fallback to go by, if not those just placed.
        """
        parents = np.arange(len(self.cohort)).repeat(self.n_children)
        if not np.count_nonzero(self.undecided):
            return Children(self, parents, self.sizes, self.weights, has_copies=False)
        shares = fallback_shares(self.weights if weights is None else weights, self.families, self.splits, fallback)
        sizes = self.sizes + (shares > 0) * self.undecided[parents]
        if sizes.sum() > max(MAX_COPIES, 4 * len(self.cohort.rows)):
            node = (self.undecided * self.n_children).argmax()
            raise ValueError(
                f"dividing the rows that lack {schema.features[self.splits.primary('feature')[node]].name!r} among "
                f"{self.n_children[node]:,} branches would make {sizes.sum():,} copies, above the limit of "
                f"{MAX_COPIES:,}. Fill in that column's missing values, or group its categories."
            )
        return Children(self, parents, sizes, shares, has_copies=fallback is Fallback.ALL)


@attrs.frozen(eq=False)
class Children:
    """The children of some nodes, before any row has been moved to them.

    Divided rows can be far more than memory holds, so `cohort` can move them to a few children at a time.

    Attributes:
        parents: For each child, the position of its parent.
        sizes: For each child, the number of members that it will get.
        shares: For each child, the part that it gets of an undecided member.
        has_copies: Whether a member may go to several children.
    """

    routes: Routes
    parents: IntArray
    sizes: IntArray
    shares: FloatArray
    has_copies: bool

    def __len__(self) -> int:
        return len(self.sizes)

    def cohort(self, children: slice = slice(None)) -> tuple[Cohort, IntArray]:
        """The cohort of some consecutive children, and the member of a parent that each of its members came from."""
        routes = self.routes
        above = routes.cohort
        parents = self.parents[children]
        bounds = offsets(self.sizes[children])
        cursors = filled(len(self.sizes), NOT_MOVED, np.intp)
        cursors[children] = bounds[:-1]
        rows = np.empty(bounds[-1], np.int32)
        weights = np.empty(bounds[-1])
        sources = np.empty(bounds[-1], np.int32)
        if len(parents):
            own = slice(parents[0], parents[-1] + 1)
            members = above.rows, above.weights, above.starts[own], above.stops[own]
            families = routes.families[own.start : own.stop + 1]
            moved = rows, weights, sources
            move = partial(_move_members, members, routes.branches, families, self.shares, cursors, moved)
            routes.in_parts(move, above.sizes[own])
        is_divided = above.is_divided or self.has_copies
        return Cohort(rows, weights, bounds[:-1], bounds[1:], above.trees[parents], is_divided), sources


def fallback_shares(weights: FloatArray, families: IntArray, splits: PackedSplits, fallback: Fallback) -> FloatArray:
    """For each child, the part that it gets of a row that no test places, given the weights of all the children."""
    shares = np.zeros(len(weights))
    if fallback is Fallback.CHOSEN:
        shares[(families[:-1] + splits.primary("missing").clip(min=0))[splits.count > 0]] = 1.0
    elif fallback is not Fallback.NODE:
        _share_out(weights, families, fallback is Fallback.ALL, shares)
    return shares


def heaviest_branches(weights: FloatArray, families: IntArray, slack: float = 0.0) -> IntArray:
    """For each node, the branch whose child has the most weight: the last, if several have. 0 for a leaf."""
    n_nodes = len(families) - 1
    parents = np.arange(n_nodes).repeat(np.diff(families))
    most = np.zeros(n_nodes)
    np.maximum.at(most, parents, weights)
    is_heaviest = weights >= most[parents] * (1 - TIE) - slack
    branches = np.arange(families[0], families[-1]) - families[parents]
    heaviest = np.zeros(n_nodes, np.intp)
    np.maximum.at(heaviest, parents, branches * is_heaviest)
    return heaviest


Tests = tuple[IntArray, IntArray, Records, IntArray]


def arguments(splits: PackedSplits) -> Tests:
    return splits.first, splits.count, splits.tests, splits.levels


@inlined
def cell_at(cells: Cells, row: Index, feature: Index) -> float:
    return cells.flat[np.uintp(row * cells.row_step + feature * cells.column_step)]


@inlined
def _branch(value: float, test: np.void, levels: IntArray) -> int:
    if test["kind"] == THRESHOLD:
        branch = test["low"] + (value > test["threshold"]) * (test["high"] - test["low"])
        branch = UNDECIDED if test["on_codes"] and value == UNSEEN else branch
    else:
        level = test["first_level"]
        remaining = np.intp(test["n_levels"])
        while remaining > 1:
            half = remaining >> 1
            level += half * (levels[np.uintp(level + half), 0] <= value)
            remaining -= half
        unknown = STAYS if test["kind"] == MULTIWAY else UNDECIDED
        branch = levels[np.uintp(level), 1] if levels[np.uintp(level), 0] == value else unknown
    return branch if value == value else UNDECIDED


@inlined
def first_branch(cells: Cells, row: int, tests: Records, levels: IntArray, first: Index, count: Index) -> int:
    for position in range(first, first + count):
        branch = _branch(cell_at(cells, row, tests[position]["feature"]), tests[position], levels)
        if branch != UNDECIDED:
            return branch
    return UNDECIDED


@kernel
def _place_members(
    cells: Cells,
    members: CohortArrays,
    splits: Tests,
    families: IntArray,
    placed: tuple[FloatArray, IntArray],
    tallies: tuple[IntArray, FloatArray, IntArray],
    nodes: tuple[int, int],
) -> None:
    rows, weights, starts, stops = members
    first, count, tests, levels = splits
    values, branches = placed
    child_sizes, child_weights, undecided = tallies
    for node in range(nodes[0], nodes[1]):
        members_here = range(np.uintp(starts[node]), np.uintp(stops[node]))
        child = families[node]
        if not count[node]:
            for member in members_here:
                branches[member] = STAYS
            continue
        test = tests[first[node]]
        # Reading the values has a loop to itself, so that the processor can wait for many of them at once.
        for member in members_here:
            values[member] = cell_at(cells, rows[member], test["feature"])
        for member in members_here:
            branch = branches[member] = _branch(values[member], test, levels)
            if branch >= 0:
                child_weights[np.uintp(child + branch)] += weights[member]
            elif branch == UNDECIDED:
                branch = first_branch(cells, rows[member], tests, levels, first[node] + 1, count[node] - 1)
                branches[member] = branch
                undecided[node] += branch == UNDECIDED
            if branch >= 0:
                child_sizes[np.uintp(child + branch)] += 1


@kernel
def _move_members(
    members: CohortArrays,
    branches: IntArray,
    families: IntArray,
    shares: FloatArray,
    cursors: IntArray,
    moved: Moved,
    nodes: tuple[int, int],
) -> None:
    rows, weights, starts, stops = members
    for node in range(nodes[0], nodes[1]):
        for member in range(np.uintp(starts[node]), np.uintp(stops[node])):
            if branches[member] >= 0:
                _append(moved, cursors, np.uintp(families[node] + branches[member]), rows, member, weights[member])
            elif branches[member] == UNDECIDED:
                for child in range(np.uintp(families[node]), np.uintp(families[node + 1])):
                    if shares[child] > 0:
                        _append(moved, cursors, child, rows, member, weights[member] * shares[child])


@inlined
def _append(moved: Moved, cursors: IntArray, child: Index, rows: IntArray, member: Index, weight: float) -> None:
    if cursors[child] == NOT_MOVED:
        return
    new_rows, new_weights, sources = moved
    slot = np.uintp(cursors[child])
    cursors[child] += 1
    new_rows[slot] = rows[member]
    new_weights[slot] = weight
    sources[slot] = member


@kernel
def _share_out(weights: FloatArray, families: IntArray, proportional: bool, shares: FloatArray) -> None:
    for node in range(len(families) - 1):
        total = top = runner_up = 0.0
        heaviest = 0
        for child in range(families[node], families[node + 1]):
            total += weights[child]
            if weights[child] > top:
                runner_up = top
                top = weights[child]
                heaviest = child
            elif weights[child] > runner_up:
                runner_up = weights[child]
        if proportional and total > 0:
            for child in range(families[node], families[node + 1]):
                shares[child] = weights[child] / total
        elif top - runner_up > TIE * top:
            shares[heaviest] = 1.0
