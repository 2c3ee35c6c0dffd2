"""Made-up candidate splits, for `check_criterion` to try a criterion on."""

import zlib
from collections.abc import Collection, Hashable, Iterator, Mapping
from itertools import product

import attrs
import numpy as np

from ..tree.arrays import FloatArray, IntArray
from ..tree.schema import Task
from ..views.rows import Rows, SideColumns, side_column
from ..views.table import SplitTable

#: A prime that no other axis has as its length, so that a sum over the wrong axis cannot give the right shape.
N_CANDIDATES = 101
#: The made-up numeric targets lie about this far above 0, so that criteria for counts can score them.
CENTRE = 10.0
#: Rows come from a made-up table of so many, which keeps `Rows.index` inside any `X` that a criterion looks it up in.
N_ROWS = 8


@attrs.frozen(eq=False)
class Population:
    """What made-up rows are drawn from: the task, the labels if they are not 0, 1, ..., and the side columns."""

    task: Task
    classes: np.ndarray | None = None
    side: Mapping[Hashable, FloatArray] = attrs.Factory(dict)
    _drawn: dict[bytes, Rows] = attrs.field(factory=dict, init=False)

    def labels(self, n_classes: int) -> np.ndarray:
        return np.arange(n_classes) if self.classes is None else self.classes

    def rows(self, sums: FloatArray) -> Rows:
        """Rows of unit weight that have these sums. The same sums get the same rows."""
        key = sums.tobytes()
        if key not in self._drawn:
            rng = np.random.default_rng(zlib.crc32(key))
            y = _numbers(sums, rng) if self.task == "regression" else self.labels(len(sums)).repeat(sums.astype(int))
            index = rng.integers(min(map(len, self.side.values()), default=N_ROWS), size=len(y))
            index[:2] = np.arange(2)[: len(y)]
            side = SideColumns({name: column[index] for name, column in self.side.items()})
            self._drawn[key] = Rows(y, np.ones(len(y)), index, side).read_only()
        return self._drawn[key]

    def terms(self, y: np.ndarray, n_sums: int) -> FloatArray:
        """(rows, sums) what a unit of each row's weight adds."""
        return np.vander(y - CENTRE, 3, True) if self.task == "regression" else y[:, None] == self.labels(n_sums)


def subgroups(names: Collection[Hashable]) -> dict[Hashable, FloatArray]:
    """0/1 columns. They start with 1 and 0, and every ordinary branch holds those two rows."""
    rng = np.random.default_rng(0)
    return {name: np.append([1.0, 0.0], rng.permutation(N_ROWS - 2) % 2) for name in names}


def _numbers(sums: FloatArray, rng: np.random.Generator) -> FloatArray:
    count, total, squares = sums
    if not count:
        return np.zeros(0)
    noise = rng.normal(size=int(count))
    deviation = np.sqrt((squares - total**2 / count) / count)
    return CENTRE + total / count + deviation * (noise - noise.mean()) / noise.std()


@attrs.frozen(eq=False)
class Candidates:
    """The makings of a `SplitTable`. Each call of a criterion gets a table of its own, so none can spoil another.

    Attributes:
        absent: Side columns that are 0 throughout the first branch.
    """

    branches: FloatArray
    missing: FloatArray
    population: Population
    absent: tuple[Hashable, ...] = ()

    @property
    def task(self) -> Task:
        return self.population.task

    @classmethod
    def random(cls, population: Population, n_branches: int, n_classes: int, count: int = N_CANDIDATES) -> "Candidates":
        """Branches from even to very skewed, none pure or empty. Every other candidate has missing values."""
        rng = np.random.default_rng(0)
        shape = (count, n_branches + 1)
        if population.task == "classification":
            sums = (1 + 40 * rng.random((*shape, n_classes)) ** 3).round()
        else:
            weights = rng.integers(2, 40, shape)
            shifts = rng.uniform(-CENTRE / 2, CENTRE / 2, shape)
            variances = rng.uniform(0.1, 0.5 * CENTRE, shape) ** 2
            sums = np.stack([weights, weights * shifts, weights * (variances + shifts**2)], axis=-1)
        return cls(sums[:, 1:], sums[:, 0] * (np.arange(count) % 2)[:, None], population)

    def table(self) -> SplitTable:
        centre = CENTRE if self.task == "regression" else None
        table = SplitTable.of(self.branches, self.missing, centre, classes=self.population.classes)
        return attrs.evolve(table, source=self)

    @property
    def side_names(self) -> Collection[Hashable]:
        return self.population.side

    def side(self, name: Hashable) -> SplitTable:
        def add_up(rows: Rows) -> FloatArray:
            return side_column(rows.side, name) @ self.population.terms(rows.y, self.branches.shape[2])

        branches = np.array([list(map(add_up, own)) for own in self.rows(np.arange(len(self.branches)))])
        missing = np.array([add_up(self.population.rows(sums)) for sums in self.missing])
        return Candidates(branches, missing, self.population).table()

    def rows(self, candidates: IntArray) -> Iterator[list[Rows]]:
        for first, *others in (map(self.population.rows, sums) for sums in self.branches[candidates]):
            zeros = {name: np.zeros(len(first)) for name in self.absent}
            yield [attrs.evolve(first, side=SideColumns(first.side | zeros)) if zeros else first, *others]

    def take(self, chosen: slice) -> "Candidates":
        return attrs.evolve(self, branches=self.branches[chosen], missing=self.missing[chosen])

    def with_branches(self, branches: FloatArray) -> "Candidates":
        return attrs.evolve(self, branches=branches)

    def extremes(self) -> dict[str, "Candidates"]:
        """The same candidates, made degenerate in each way that a criterion must survive."""
        pure = self.branches.copy()
        alike = self.branches.copy()
        empty = self.branches.copy()
        empty[:, 0] = 0
        if self.task == "classification":
            pure[:, 0, 1:] = alike[:, :, 1:] = 0
        else:
            pure[:, 0, 1:] = pure[:, 0, :1]
            alike[:, :, 1:] = 0
        cases = {"a pure branch": pure, "one value of the target in all branches": alike, "an empty branch": empty}
        extremes = {name: self.with_branches(branches) for name, branches in cases.items()}
        for name in self.side_names:
            extremes[f"a first branch in which {name!r} is all 0"] = attrs.evolve(self, absent=(name,))
        return extremes

    def moves(self) -> Iterator[FloatArray]:
        """(candidates, sums) parts of the second of two branches that could move to the first."""
        second = self.branches[:, 1]
        count, _, n_sums = self.branches.shape
        if self.task == "regression":
            yield from (0.9 * second, 0.2 * second)
            return
        one_class = np.arange(n_sums) == np.arange(count)[:, None] % n_sums
        for moving, part in product((one_class, np.random.default_rng(1).random(one_class.shape)), (1.0, 0.2)):
            yield part * moving * second

    def with_spread_shifted(self) -> "Candidates":
        """For numbers: the same weights and means, with half of the second branch's squared deviations in the first."""
        weight, total, squares = self.branches[:, 1].T
        shifted = self.branches.copy()
        shifted[..., 2] += np.outer(squares - total**2 / weight, [0.5, -0.5])
        return self.with_branches(shifted)

    def show(self, candidate: int) -> str:
        return str(self.branches[candidate].round(2).tolist())
