"""The answers of sorted entries to the requests of a search."""

import attrs
import numpy as np

from ...tree.arrays import FloatArray
from ..store import BestSplits, Branching, Scoring, SizeLimits
from .agreement import agreeing_cuts, agreeing_subsets
from .corners import SMALL_NODE, scan_for_corners
from .cuts import SortedCuts
from .leaders import CLEAR_LEAD, STANDING, Rivals
from .levels import SortedLevels
from .purity import ClassRoom, scan_by_entropy, scan_by_gini, scan_by_variance
from .ranges import EntryRanges
from .scan import NO_GAPS, Found, Gaps, Spans, count_cuts, narrow, scan

#: Under near ties many cuts are kept, and up to so many classes NumPy's logarithms are quicker than a kernel's.
FEW_CLASSES = 12
NO_SIZES = np.zeros(0, np.intp)


@attrs.frozen(eq=False, slots=False)
class SortedSegments(EntryRanges):
    def cuts(self, limits: SizeLimits, scoring: Scoring, gaps: FloatArray | None = None) -> SortedCuts:
        """The more that a criterion claims, the more cuts a scan can drop."""
        spans = self._spans(limits)
        apart = self._gaps(gaps)
        found = self._room()
        column = self.entries, self.sums.members.outcome_mass, spans, apart
        n_classes = self.sums.outcomes.n_classes
        order = self._order_to_scan_by(scoring)
        if order and scoring.keeps_tables:
            count_cuts(self.entries, spans, apart, found.n_admitted)
        if order == 2 and n_classes <= 2:
            scan_by_variance(*column, self._rivals(scoring), found)
        elif order == 2:
            scan_by_gini(*column, self._rivals(scoring), found, ClassRoom.of(n_classes))
        elif order:
            scan_by_entropy(*column, self._rivals(scoring), found, ClassRoom.of(n_classes), order)
        elif scoring.concave and not scoring.near_ties and n_classes <= 2:
            sizes = self.sums.summary.n_rows if not scoring.each_feature and self._features_compare() else NO_SIZES
            scan_for_corners(*column, sizes, found, np.empty((2, SMALL_NODE)))
        else:
            # Under near ties, a cut inside a run can win if a very light row is all that parts it from the best.
            skip_runs = scoring.concave and (not scoring.near_ties or self._is_evenly_weighted())
            scan(*column, skip_runs, found)
        return SortedCuts.of(self, found)

    def extremes(self) -> tuple[FloatArray, FloatArray]:
        starts, stops = self.known
        listed = (starts < stops).nonzero()[0]
        lowest, highest = np.full((2, len(self)), np.nan)
        lowest[listed] = self.values_at(starts[listed], self.features[listed])
        highest[listed] = self.values_at(stops[listed] - 1, self.features[listed])
        return lowest, highest

    def cuts_at(self, limits: SizeLimits, thresholds: FloatArray) -> SortedCuts:
        starts, stops = self.known
        has_values = starts < stops
        low = np.where(has_values, starts, self.starts[0])
        high = np.where(has_values, stops - 1, self.starts[0])
        can_cut = thresholds < self.values_at(high, self.features)
        while (high - low > 1).any():
            middle = (low + high) // 2
            is_below = self.values_at(middle, self.features) <= thresholds
            low = np.where(is_below, middle, low)
            high = np.where(is_below, high, middle)
        spans = self._spans(limits)
        found = self._room()
        np.maximum(spans.lows, high, out=spans.lows)
        np.minimum(spans.highs, np.where(can_cut & has_values, high, 0), out=spans.highs)
        scan(self.entries, self.sums.members.outcome_mass, spans, NO_GAPS, False, found)
        return SortedCuts.of(self, found)

    def levels(self) -> SortedLevels:
        return SortedLevels.of(self)

    def agreeing_cuts(self, branching: Branching, n_best: int) -> BestSplits:
        return agreeing_cuts(self, branching)

    def agreeing_subsets(self, branching: Branching, min_disagreements: int) -> BestSplits:
        return agreeing_subsets(self, branching, min_disagreements)

    def _gaps(self, widths: FloatArray | None) -> Gaps:
        if widths is None or self.store is None:
            return NO_GAPS
        distinct = self.store.sample.distinct
        # Where no two values come near the gap, comparing ranks gives the same cuts sooner.
        return Gaps(np.where(distinct.closest[self.features] > 2 * widths, 0.0, widths), distinct.table)

    def _spans(self, limits: SizeLimits) -> Spans:
        """Where each segment's cuts may lie, so as to leave enough on either side."""
        sizes = self.member_sizes if limits.rows else None
        margin = max(limits.rows, 1) if sizes is None else 1
        spans = Spans(self.nodes, self.features, self.starts, self.stops, self.starts + margin, self.stops - margin)
        if sizes is not None:
            narrow(self.entries, sizes, spans, np.full(len(self), limits.least_rows))
        if limits.weight is not None:
            narrow(self.entries, self.sums.members.weights, spans, limits.weight)
        if limits.prior_weight is not None:
            narrow(self.entries, self.sums.prior_weights, spans, limits.prior_weight)
        return spans

    def _order_to_scan_by(self, scoring: Scoring) -> float:
        """The criterion's `entropy_order`, if a scan that knows it is worth compiling and running. Otherwise 0."""
        order = float(scoring.entropy_order or 0)
        n_classes = self.sums.outcomes.n_classes
        if n_classes <= 2:
            return order if order == 2 else 0.0
        # Among very unequal masses many cuts nearly tie, and one scan must settle those for a batch of any size.
        is_tiny = self.store is not None and self.store.sample.is_tiny and self._has_like_masses()
        return 0.0 if is_tiny or (scoring.near_ties and n_classes <= FEW_CLASSES) else order

    def _rivals(self, scoring: Scoring) -> Rivals:
        """The segments of a node compete if they hold the same rows, and their gains seldom nearly tie."""
        same_rows = np.zeros(len(self), bool)
        if self._has_like_masses():
            same_rows[1:] = self.nodes[1:] == self.nodes[:-1]
        if self._apart is not None:
            same_rows[1:] &= ~(self.lacking[1:] | self.lacking[:-1])
        units = self.sums.outcomes.score_unit(self.sums.summary)[self.nodes]
        compete = not (scoring.each_feature or scoring.near_ties)
        clear_lead = np.inf if scoring.near_ties else CLEAR_LEAD
        return Rivals(same_rows, compete, units, clear_lead, np.empty(1, STANDING))

    def _room(self) -> Found:
        most = int((self.stops - self.starts).sum())
        sums = np.empty((3, most))  # one block, since the allocator hands smaller ones back to the system each time
        return Found(np.zeros(len(self) + 1, np.intp), np.zeros(len(self), np.intp), np.empty(most, np.intp), *sums)

    def _has_like_masses(self) -> bool:
        return self.store is not None and self.store.sample.has_like_masses and not self.store.cohort.is_divided

    def _is_evenly_weighted(self) -> bool:
        return self.store is not None and self.store.is_evenly_weighted

    def _features_compare(self) -> bool:
        """Whether cuts with as many rows below them have the same mass below them, and the same parent."""
        return self._apart is None and self._is_evenly_weighted() and self.store.sample.outcomes.class_scale is None  # type: ignore[union-attr]
