"""What a splitter's settings are applied to: facts about the columns that are being searched."""

import attrs
import numpy as np

from ...data.dataset import Dataset
from ...tree.arrays import TIE, WEIGHT_SLACK, FloatArray, IntArray, Keys
from ...tree.cohort import Cohort
from ...tree.schema import Feature, Schema
from ...views.column import ColumnView
from ...views.draws import uniform
from ..classes import ClassOutcomes
from ..nodes import NodeBatch
from ..sample import Sample
from ..store import Segments, SizeLimits
from ..workers import Workers


@attrs.frozen(eq=False)
class ColumnFacts:
    """Some segments. Each array has a value for each of them.

    Attributes:
        trees: The tree that its node belongs to.
        keys: The key of the path to its node.
        known_weight: The weight that a split of it divides.
        min_rows: The recipe's least number of rows in a branch.
        max_branches: The most branches that a limit on leaves has room for. None if there is room for any.
    """

    sample: Sample
    features: IntArray
    trees: IntArray
    keys: Keys
    known_weight: FloatArray
    min_rows: int = 1
    max_branches: IntArray | None = None

    @classmethod
    def of(cls, column: ColumnView) -> "ColumnFacts":
        """A view made by hand is taken for the whole training set of a classifier."""
        if column.facts is not None:
            return column.facts
        n_values, n_classes = np.shape(column.sums)
        is_numeric = np.asarray(column.values).dtype.kind in "iuf"
        feature = Feature(column.feature) if is_numeric else Feature(column.feature, "ordered", tuple(column.values))
        values = np.array(column.values if is_numeric else range(n_values), np.float64)
        weights = np.asarray(column.sums, np.float64).sum(axis=1)
        schema = Schema((feature,), np.arange(n_classes))
        data = Dataset(schema, values[:, None], np.zeros(n_values, np.int32), weights, np.arange(n_values), n_values)
        outcomes = ClassOutcomes.unnamed(n_classes)
        sample = Sample(data, Cohort.at_root(weights), np.zeros(1, np.uint64), outcomes, Workers())
        first = np.zeros(1, np.intp)
        return cls(sample, first, first, np.zeros(1, np.uint64), weights.sum(keepdims=True))

    @classmethod
    def at(
        cls, nodes: NodeBatch, segments: Segments, min_rows: int = 1, max_branches: IntArray | None = None
    ) -> "ColumnFacts":
        """For some segments of a batch. `max_branches` has a number for each node."""
        trees = nodes.summary.trees[segments.nodes]
        keys = nodes.paths.keys[segments.nodes]
        room = None if max_branches is None else max_branches[segments.nodes]
        return cls(nodes.sample, segments.features, trees, keys, segments.known_weight, min_rows, room)

    def of_one(self, segment: IntArray) -> "ColumnFacts":
        """For a `ColumnView`. The recipe's `min_rows` is applied later, when missing values have their branch."""
        facts = self.features[segment], self.trees[segment], self.keys[segment], self.known_weight[segment]
        return ColumnFacts(self.sample, *facts, min_rows=min(self.min_rows, 1))

    @property
    def largest(self) -> FloatArray:
        """The largest magnitude of the feature in the tree's training rows."""
        return self.sample.largest[self.trees, self.features]

    def draw(self, seed: int | None) -> FloatArray:
        """A random number from 0 to 1. None takes the seed of the tree."""
        return uniform(self.sample.seeds[self.trees] if seed is None else seed, "threshold", self.keys, self.features)

    def limits(self, min_rows: int, min_weight: float = 0.0, min_share: float = 0.0) -> SizeLimits:
        """A limit on weight takes the place of the default of one row, so that integer weights equal repeated rows."""
        rows = max(min_rows, self.min_rows) if min_rows > 1 else self.min_rows
        weight = prior_weight = None
        if min_weight:
            rows = rows if rows > 1 else 0
            weight = np.full(len(self.trees), min_weight - WEIGHT_SLACK)
        if min_share:
            prior_weight = min_share * (1 - TIE) * self.sample.prior_weights[self.trees]
        return SizeLimits(rows, weight, prior_weight)

    def encode(self, column: ColumnView) -> FloatArray:
        """The values of a view of the first segment, as thresholds measure them."""
        feature = self.sample.schema.features[self.features[0]]
        codes = [feature.codes[value] for value in column.values] if feature.has_categories else column.values
        return np.array(codes, np.float64)

    def amounts(self, column: ColumnView) -> FloatArray:
        """(1, values, 2 + statistics) the rows, the plain weight and the sums of each value in a view."""
        outcomes = self.sample.outcomes
        sums = np.asarray(column.sums, np.float64)
        weights = outcomes.layout.weigh(sums / outcomes.mass_scale[self.trees[0]])
        return np.column_stack([column.sizes, weights, sums])[None]

    def count_large(self, limits: SizeLimits, amounts: FloatArray) -> IntArray:
        """(segments, candidates) how many branches meet the limits, from (segments, candidates, branches, amounts)."""
        outcomes = self.sample.outcomes
        weights = prior_weights = amounts[..., 1]
        if limits.prior_weight is not None:
            prior_weights = outcomes.layout.weigh(amounts[..., 2:] / outcomes.costs)
        return limits.admit(amounts[..., 0], weights, prior_weights).sum(axis=2)
