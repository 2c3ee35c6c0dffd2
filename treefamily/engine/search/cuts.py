"""The best of each segment's cuts, as a threshold."""

from collections.abc import Callable, Iterator
from typing import Any, Literal

import attrs
import numpy as np

from ...tree.arrays import BoolArray, FloatArray, IntArray, Records
from ...tree.midpoints import LARGEST, decimal_midpoints, midpoints
from ...tree.packed import HEAVIEST_BRANCH, TO_BE_LOWERED, PackedSplits, midpoint_tests, threshold_tests
from ...tree.splits import Threshold
from ...views.claims import name_of
from ...views.column import ColumnView, Cuts
from ..store import BestSplits, MissingPlace, Scoring, SegmentCuts, Segments, SizeLimits
from .columns import ColumnFacts
from .divisions import Prefixes
from .feature_splits import in_the_running
from .level_search import LevelSearch
from .scoring import FirstBest, nan_error

#: An observed value that lies above a midpoint by less than this part of the gap counts as reaching it.
REACH = 0.1


@attrs.frozen(eq=False)
class CutRule:
    """Which cuts of some segments to try, and where their thresholds lie. An array has a value for each segment.

    Attributes:
        gaps: Never cut between values closer than this.
        observed: As in `Thresholds`.
        keep: As in `Thresholds`.
        drawn: Try only the cut that lies this part of the way from the lowest value to the highest.
    """

    limits: SizeLimits
    gaps: FloatArray | None = None
    observed: bool | Literal["node"] = False
    keep: Callable[[Cuts], Any] | None = None
    drawn: FloatArray | None = None


def best_cuts(rule: CutRule, segments: Segments, facts: ColumnFacts, scoring: Scoring) -> list[BestSplits]:
    """If missing values are to take a side, they are tried above all values and then below."""
    places_missing = segments.missing is MissingPlace.LAST and segments.lacking.any()
    placements = [segments, segments.placed(MissingPlace.FIRST)] if places_missing else [segments]
    found = [_best(rule, placed, facts, scoring) for placed in placements]
    if places_missing and rule.drawn is not None:
        found += LevelSearch(segments, facts, scoring, rule.limits).missing_against_known()
    return found


def list_cuts(rule: CutRule, column: ColumnView, facts: ColumnFacts) -> Iterator[Threshold]:
    """The cuts of one column that the rule allows."""
    values = facts.encode(column)
    amounts = Prefixes(len(values), np.arange(1, len(values))).add_up(facts.amounts(column))
    allowed = facts.count_large(rule.limits, amounts)[0] == 2
    below = values[:-1]
    above = values[1:]
    if rule.drawn is not None:
        (threshold,) = _between(values[:1], values[-1:], rule.drawn)
        if (allowed & (below <= threshold) & (threshold < above)).any():
            yield Threshold(column.feature, threshold)
        return
    if rule.gaps is not None:
        allowed &= below + rule.gaps[0] < above
    n_below = np.cumsum(column.n_rows)[:-1]
    n_rows = n_below[allowed], np.sum(column.n_rows) - n_below[allowed]
    cuts = _view(rule, facts, np.zeros(allowed.sum(), np.intp), (below[allowed], above[allowed]), n_rows)
    kept = slice(None) if rule.keep is None else _ask_keep(rule.keep, cuts)
    lower = cuts.threshold if rule.observed else cuts.below
    for threshold, low, high in np.column_stack([cuts.threshold, lower, cuts.above])[kept].tolist():
        yield Threshold(column.feature, threshold, (low, high))


def _best(rule: CutRule, segments: Segments, facts: ColumnFacts, scoring: Scoring) -> BestSplits:
    drawn = None if rule.drawn is None else _between(*segments.extremes(), rule.drawn)
    cuts, n_cuts = _candidates(rule, segments, facts, scoring, drawn)
    nodes = segments.nodes[cuts.listed]
    best = FirstBest(scoring.slack[nodes])
    for part, table in cuts.tables():
        not_a_number = best.update(scoring.score(table), np.arange(part.start, part.stop), table.parents.sizes)
        if not_a_number >= 0:
            raise nan_error(scoring.criterion_name, table.branches[not_a_number])

    wanted = in_the_running(nodes, best.scores, scoring)
    winners = cuts.take(best.numbers[wanted])
    listed = winners.listed
    below, above = winners.neighbours()
    if drawn is not None:
        tests = threshold_tests(segments.features[listed], drawn[listed])
    elif rule.observed:
        tests = threshold_tests(segments.features[listed], _ceilings(rule, listed, below, above))
        if rule.observed != "node":
            tests["below"] = TO_BE_LOWERED
    else:
        tests = midpoint_tests(segments.features[listed], below, above)
    if segments.missing is not MissingPlace.APART:
        _note_missing_branch(tests, segments.lacking[listed], segments.missing, np.isnan(below) | np.isnan(above))
    found = nodes[wanted], segments.features[listed], best.scores[wanted], PackedSplits.single(tests)
    if scoring.keeps_tables and len(listed):
        return BestSplits(*found, n_cuts[listed], winners.table())
    return BestSplits(*found)


def _candidates(
    rule: CutRule, segments: Segments, facts: ColumnFacts, scoring: Scoring, drawn: FloatArray | None
) -> tuple[SegmentCuts, IntArray]:
    """The cuts to score, and how many each segment has that the rule allows."""
    if drawn is not None:
        cuts = segments.cuts_at(rule.limits, drawn)
        return cuts, cuts.n_admitted
    if rule.keep is None:
        cuts = segments.cuts(rule.limits, scoring, rule.gaps)
        return cuts, cuts.n_admitted
    # A cut that loses to one that is not kept may be the best of the rest, so the store must leave none out.
    cuts = segments.cuts(rule.limits, scoring.of_every_candidate(), rule.gaps)
    below, above = cuts.neighbours()
    kept = np.isnan(below) | np.isnan(above)  # the cut that parts the missing values from the rest has no threshold
    asked = cuts.take((~kept).nonzero()[0])
    view = _view(rule, facts, asked.segments_of_cuts, (below[~kept], above[~kept]), asked.n_rows())
    kept[~kept] = _ask_keep(rule.keep, view)
    cuts = cuts.take(kept.nonzero()[0])
    return cuts, np.bincount(cuts.segments_of_cuts, minlength=len(segments.nodes))


def _view(
    rule: CutRule,
    facts: ColumnFacts,
    segments: IntArray,
    neighbours: tuple[FloatArray, FloatArray],
    n_rows: tuple[IntArray, IntArray],
) -> Cuts:
    names = np.fromiter(facts.sample.schema.positions, dtype=object)
    features = facts.features[segments]
    thresholds = _ceilings(rule, segments, *neighbours) if rule.observed else decimal_midpoints(*neighbours)
    if rule.observed not in (False, "node"):
        observed, _ = facts.sample.search_neighbours(facts.trees[segments], features, thresholds)
        thresholds = np.maximum(observed, -LARGEST)
    return Cuts(names[features], thresholds, *neighbours, *n_rows)


def _ask_keep(keep: Callable[[Cuts], Any], cuts: Cuts) -> BoolArray:
    kept = np.asarray(keep(cuts))
    if kept.dtype != bool or kept.shape != cuts.threshold.shape:
        raise ValueError(
            f"keep={name_of(keep)} must return True or False for each cut, in an array of shape "
            f"{cuts.threshold.shape}, but gave {kept.dtype} of shape {kept.shape}."
        )
    return kept


def _ceilings(rule: CutRule, segments: IntArray, below: FloatArray, above: FloatArray) -> FloatArray:
    """For each cut, a number such that the largest observed value that does not exceed it is the cut's threshold."""
    if rule.observed == "node":
        return np.maximum(below, -LARGEST)
    halfway = midpoints(below, above)
    reached = halfway if rule.gaps is None else halfway + REACH * rule.gaps[segments]
    return np.where(reached < above, reached, halfway)


def _between(lowest: FloatArray, highest: FloatArray, parts: FloatArray) -> FloatArray:
    """Finite points so far from `lowest` to `highest`, and short of the latter."""
    lowest = lowest.clip(-LARGEST, LARGEST)
    points = np.maximum(lowest * (1 - parts) + highest.clip(-LARGEST, LARGEST) * parts, lowest)
    return np.where(points < highest, points, lowest)


def _note_missing_branch(tests: Records, lacking: BoolArray, place: MissingPlace, is_alone: BoolArray) -> None:
    """A cut that leaves the missing values alone on one side becomes the test whether a value is known."""
    tests["missing"] = np.where(lacking, place is MissingPlace.LAST, HEAVIEST_BRANCH)
    for field, value in (("threshold", np.inf), ("below", 0), ("above", 0), ("missing", 1)):
        tests[field][is_alone] = value
