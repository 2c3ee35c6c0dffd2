"""The training rows of a batch of trees, and what is true of each tree's rows as a whole.

The trees share one table. Whatever a tree may know of "the training set" is worked out here from its own rows, so that
no row that it holds out can touch it.
"""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

import attrs
import numpy as np

from ..data.dataset import Dataset
from ..tree.arrays import BoolArray, FloatArray, IntArray, Keys, offsets
from ..tree.cohort import Cohort
from ..tree.compiled import TINY_TABLE
from ..tree.lazy import lazy
from ..tree.packed import PackedSplits
from ..tree.routing import Routes
from ..tree.schema import Schema
from ..tree.tree import Tree
from ..views.rows import Rows, SideColumns, side_column
from .batches import Root, classes_present
from .binned.bins import smallest_binned_table
from .binned.intervals import bracket
from .outcomes import NodeSums, Outcomes, Summary, Target
from .sorted.columns import DistinctValues, sort_rows
from .sorted.table import SortedTable
from .workers import Workers

#: The kinds of feature that a recipe has a splitter for.
NUMERIC, CATEGORICAL, ORDERED = range(3)
#: Divided rows multiply from level to level. Nodes are then taken in parts of about so many cells, or a table's worth.
PART_CELLS = 500_000
#: A single tree keeps its table sorted if that has up to so many cells.
KEPT_CELLS = 200_000
#: NumPy handles so many numbers at a step in about the time that Python takes for a level.
TINY_BATCH = 250_000
#: Masses are alike if the largest is at most so many times the smallest.
LIKE_MASSES = 100


@attrs.define(eq=False, slots=False)
class Sample:
    """The rows that some trees are grown on. `len` counts them; rows of no weight have been dropped.

    Attributes:
        roots: The rows of each tree, as positions in `data`.
        seeds: The seed of each tree.
    """

    data: Dataset
    roots: Cohort
    seeds: Keys
    outcomes: Outcomes
    workers: Workers

    @classmethod
    def of(cls, data: Dataset, roots: Sequence[Root], target: Target, workers: Workers) -> "Sample":
        """The trees must have the same classes. A single tree gets a table that holds only its own rows."""
        if len(roots) == 1:
            data = _own_table(data, roots[0])
            cohort = Cohort.at_root(data.weights)
        else:
            rows = np.concatenate([root.rows for root in roots])
            weights = np.concatenate([root.weights for root in roots])
            cohort = Cohort.at_roots(rows, weights, np.array([len(root.rows) for root in roots]))
        data = _without_absent_classes(data, cohort.rows[: cohort.stops[0]])
        seeds = np.array([root.seed for root in roots], np.uint64)
        return cls(data, cohort, seeds, target.bind(data, cohort), workers)

    def root(self, members: IntArray) -> Root:
        """A root with some of one tree's rows, given as positions in `rows`."""
        tree = self._member_trees[members][0]
        return Root(self.roots.rows[members], self.roots.weights[members], int(self.seeds[tree]))

    def table_of(self, tree: int) -> Dataset:
        """The rows of one tree, as a table of their own."""
        return self.data if self.n_trees == 1 else _own_table(self.data, self.root(self.members_of(tree)))

    def members_of(self, tree: int) -> IntArray:
        return np.arange(self.roots.starts[tree], self.roots.stops[tree])

    # What a pruner may ask

    def __len__(self) -> int:
        return len(self.roots.rows)

    @property
    def weight(self) -> float:
        """The weight of all rows."""
        return float(self.tree_weights.sum())

    @property
    def rows(self) -> Rows:
        """All rows, in the order in which `Training.regrow` numbers them."""
        return self._rows(self.roots.rows, self.roots.weights.copy())

    def rows_at(self, tree: Tree) -> list[Rows]:
        """For each node of a tree, by its number, the rows that reach it."""
        return [rows for cohort in self.cohorts(tree, self.roots) for rows in self.gather_each(cohort)]

    # Facts of the table

    @property
    def schema(self) -> Schema:
        return self.data.schema

    @property
    def n_trees(self) -> int:
        return len(self.seeds)

    @lazy
    def kinds(self) -> IntArray:
        """For each feature, whether it is `NUMERIC`, `CATEGORICAL` or `ORDERED`."""
        codes = {"categorical": CATEGORICAL, "ordered": ORDERED}
        return np.array([codes.get(feature.kind, NUMERIC) for feature in self.schema.features])

    @lazy
    def by_kind(self) -> list[IntArray]:
        """The positions of the features of each kind."""
        return [(self.kinds == kind).nonzero()[0] for kind in (NUMERIC, CATEGORICAL, ORDERED)]

    @lazy
    def is_large(self) -> bool:
        """Whether this is one tree on so many rows that sorting them all may be avoided."""
        return self.n_trees == 1 and len(self) >= smallest_binned_table(self.outcomes.n_classes)

    @lazy
    def is_tiny(self) -> bool:
        """Whether there is so little to do that the quickest kernels would not repay their compilation."""
        n_sums = len(self) * len(self.schema.features) * max(self.outcomes.n_classes, 2)
        return self.data.values.size <= TINY_TABLE and n_sums <= TINY_BATCH

    @lazy
    def has_like_masses(self) -> bool:
        """Whether no row counts for very much more than another, after priors and loss."""
        weights = self.roots.weights
        scale = self.outcomes.mass_scale
        return bool(weights.max() * scale.max() <= LIKE_MASSES * weights.min() * scale.min())

    @property
    def keeps_sorted_table(self) -> bool:
        """Whether to use `sorted_table`. For one big tree it would take more memory and time than it saves."""
        return self.n_trees > 1 or self.data.values.size <= KEPT_CELLS

    @lazy
    def part_size(self) -> float:
        """The most members to hold at a time."""
        return max(len(self), PART_CELLS / len(self.schema.features))

    @lazy
    def sorted_table(self) -> SortedTable:
        columns = sort_rows(self.data.values, np.arange(len(self.data), dtype=np.int32), self.workers)
        return SortedTable(self.data.cells, columns._replace(is_kept=True))

    @lazy
    def distinct(self) -> DistinctValues:
        """Made on first use, since it is as large as the data and most recipes never ask."""
        return DistinctValues.of(self.data.values, (self.kinds != CATEGORICAL).nonzero()[0])

    # Facts of each tree

    @lazy
    def tree_weights(self) -> FloatArray:
        return np.add.reduceat(self.roots.weights, self.roots.starts)

    @lazy
    def prior_weights(self) -> FloatArray:
        """The weight of each tree's rows after priors and class weights, in the units of `SizeLimits`."""
        totals, layout = self.outcomes.totals(self.add_up(self.roots).summary)
        return layout.weigh(totals / self.outcomes.costs)

    @lazy
    def has_missing(self) -> BoolArray:
        """Whether each tree's rows lack a value. A column without any, such as one that is left out, is no gap."""
        found = np.zeros(self.n_trees, bool)
        for name in self.schema.incomplete or ():
            position = self.schema.positions[name]
            is_missing = np.isnan(self.data.values[:, position])[self.roots.rows]
            n_missing = np.add.reduceat(is_missing, self.roots.starts, dtype=np.intp)
            found |= (n_missing > 0) & ((n_missing < self.roots.sizes) | (position in self.data.declared))
            if found.all():
                break
        return found

    @lazy
    def _categories_seen(self) -> dict[int, BoolArray]:
        return {}

    def categories_seen(self, feature: int) -> BoolArray:
        """(trees, categories) whether a row of the tree has the category."""
        if feature not in self._categories_seen:
            n_categories = len(self.schema.features[feature].categories)
            codes = np.fmin(self.data.values[:, feature], n_categories).astype(np.intp)  # missing values come last
            occurs = np.zeros((self.n_trees, n_categories + 1), bool)
            occurs.ravel()[self._member_trees * occurs.shape[1] + codes.take(self.roots.rows)] = True
            self._categories_seen[feature] = occurs[:, :-1]
        return self._categories_seen[feature]

    @lazy
    def n_categories(self) -> IntArray:
        """(trees, features) the number of categories that were declared, or else of those that occur."""
        counts = np.zeros((self.n_trees, len(self.schema.features)), np.intp)
        for position, feature in enumerate(self.schema.features):
            if feature.has_categories and position in self.data.declared:
                counts[:, position] = len(feature.categories)
            elif feature.has_categories:
                counts[:, position] = self.categories_seen(position).sum(axis=1)
        return counts

    @lazy
    def tree_kinds(self) -> IntArray:
        """A number that is the same for the trees with the same weight and the same numbers of categories."""
        kinds: dict[bytes, int] = {}
        facts = np.column_stack([self.tree_weights, self.n_categories])
        return np.array([kinds.setdefault(own.tobytes(), len(kinds)) for own in facts])

    @lazy
    def largest(self) -> FloatArray:
        """(trees, features) the largest magnitude of a value."""
        sizes = np.abs(self.data.values)
        if self.n_trees == 1:
            return np.fmax.reduce(sizes, axis=0, initial=0, keepdims=True)
        return np.array([np.fmax.reduce(sizes[rows], axis=0, initial=0) for rows in self._rows_by_tree])

    def neighbours(self, trees: IntArray, features: IntArray, thresholds: FloatArray) -> FloatArray:
        """(2, thresholds) the tree's nearest value at or below each threshold, and above it, or else infinities."""
        if self.is_tiny and len(self.data) * len(thresholds) <= TINY_BATCH:
            values = self.data.values[:, features]
            if self.n_trees > 1:
                is_held_out = np.ones((len(self.data), self.n_trees), bool)
                is_held_out[self.roots.rows, self._member_trees] = False
                values[is_held_out[:, trees]] = np.nan
            below = np.where(values <= thresholds, values, -np.inf).max(axis=0)
            above = np.where(values > thresholds, values, np.inf).min(axis=0)
            return np.array([below, above])
        if self.keeps_sorted_table:
            return self.search_neighbours(trees, features, thresholds)
        return bracket(self.data.values, self.workers, features, thresholds)

    def search_neighbours(self, trees: IntArray, features: IntArray, thresholds: FloatArray) -> FloatArray:
        """The same from the sorted columns, which is the quicker way for one who asks often."""
        return self.sorted_table.neighbours(self.roots, trees, features, thresholds)

    @property
    def _rows_by_tree(self) -> list[IntArray]:
        return np.split(self.roots.rows, self.roots.starts[1:])

    @lazy
    def _member_trees(self) -> IntArray:
        return self.roots.trees.repeat(self.roots.sizes)

    @lazy
    def row_weights(self) -> FloatArray:
        """(trees, rows of the table) the weight of a whole row."""
        weights = np.ones((self.n_trees, len(self.data)))
        weights[self._member_trees, self.roots.rows] = self.roots.weights
        return weights

    # The rows at some nodes

    def add_up(self, cohort: Cohort) -> NodeSums:
        return NodeSums(self.outcomes, *self.outcomes.summarise(self.data.y, cohort, self.workers.in_parts))

    def route(self, cohort: Cohort, splits: PackedSplits) -> Routes:
        return Routes.find(self.data.cells, cohort, splits, self.workers.in_parts)

    def cohorts(self, tree: Tree, cohort: Cohort) -> Iterator[Cohort]:
        """The rows at each level of a tree, as growing sent them down from the `cohort` of its roots."""
        for level in tree.levels:
            yield cohort
            routes = self.route(cohort, tree.splits.take(np.arange(level.start, level.stop)))
            cohort, _ = routes.with_fallback(tree.fallback, tree.schema).cohort()

    def member_sizes(self, cohort: Cohort) -> FloatArray:
        """For each member of a cohort, the part of its row that it is."""
        members = cohort.members
        whole = self.row_weights[cohort.trees.repeat(cohort.sizes), cohort.rows[members]]
        sizes = np.zeros(len(cohort.rows))
        sizes[members] = cohort.weights[members] / whole
        return sizes

    def node_sizes(self, cohort: Cohort) -> np.ndarray:
        """The number of rows at each node, counting a part of a row as a part."""
        if not cohort.is_divided:
            return cohort.sizes
        nodes = np.arange(len(cohort)).repeat(cohort.sizes)
        return np.bincount(nodes, self.member_sizes(cohort)[cohort.members], len(cohort))

    def gather(self, rows: IntArray, masses: FloatArray) -> Rows:
        """Rows for a criterion. They weigh what they do in its tables, after priors, loss and class weights."""
        return self._rows(rows, masses).read_only()

    def gather_each(self, cohort: Cohort) -> list[Rows]:
        members = cohort.members
        rows = self._rows(cohort.rows[members], cohort.weights[members]).read_only()
        return [rows[start:stop] for start, stop in pairwise(offsets(cohort.sizes).tolist())]

    def summarise_side(self, name: Hashable, cohort: Cohort) -> Summary:
        """The nodes' sums with each weight multiplied by a side column. A row that is left with none is dropped."""
        members = cohort.members
        rows = cohort.rows[members]
        weights = cohort.weights[members] * side_column(self.data.side, name)[rows]
        kept = weights.nonzero()[0]
        bounds = kept.searchsorted(offsets(cohort.sizes))
        weighted = Cohort(rows[kept], weights[kept], bounds[:-1], bounds[1:], cohort.trees)
        summary, _ = self.outcomes.summarise(self.data.y, weighted)
        return summary

    def _rows(self, rows: IntArray, weights: FloatArray) -> Rows:
        data = self.data
        y = data.y[rows] if self.schema.classes is None else self.schema.classes[data.y[rows]]
        side = SideColumns({name: column[rows] for name, column in data.side.items()})
        return Rows(y, weights, data.index[rows], side, data.look_up)


def _own_table(data: Dataset, root: Root) -> Dataset:
    if root.weights is data.weights:
        return data
    return attrs.evolve(data.take(root.rows), weights=root.weights)


def _without_absent_classes(data: Dataset, rows: IntArray) -> Dataset:
    """The table with only the classes of these rows. Its other rows get wrong classes, and must not be used."""
    present = classes_present(data, rows)
    if data.schema.classes is None or present.all():
        return data
    positions = (present.cumsum() - 1).clip(min=0).astype(data.y.dtype)
    schema = attrs.evolve(data.schema, classes=data.schema.classes[present])
    return attrs.evolve(data, schema=schema, y=positions[data.y])
