"""The one plain sentence that sums up a comparison."""

from collections.abc import Sequence

import pandas as pd

from ..dataset_results import DatasetResults
from ..fold_results import FoldResults
from ..records import Measure
from ..significance import LEVEL

#: The sentence has at most this many clauses about winners, and counts the other pairs that differ.
MAX_CLAUSES = 3


def in_words(names: Sequence[str]) -> str:
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def show_p(p_value: float) -> str:
    """Three decimals, or more where three would round up to the level from below."""
    if pd.isna(p_value):
        return "-"
    if p_value < 0.001:
        return "< 0.001"
    return f"{min(p_value, LEVEL - 1e-4):.4f}" if p_value < LEVEL <= round(p_value, 3) else f"{p_value:.3f}"


def p_is(p_value: float, relation: str = "=") -> str:
    return "p < 0.001" if p_value < 0.001 else f"p {relation} {show_p(p_value)}"


def conclude_folds(result: FoldResults) -> str:
    pairwise = result.pairwise
    measure = result.measure
    scored = list(result.summary.dropna(subset="mean").index)
    tested = pairwise.dropna(subset="p_adjusted")
    if len(scored) < 2:
        finding = _nothing_to_compare(scored)
    elif tested.empty:
        finding = f"No difference in {measure.quantity} can be tested, as that takes at least two scored folds"
    elif (tested.p_adjusted < LEVEL).any():
        finding = _wins(tested, measure.sign * tested.difference > 0, measure)
    else:
        names = [name for name in scored if name in {*tested.a, *tested.b}]
        finding = f"{_no_difference(names, measure)} ({_smallest_p(tested)})"
    n_pairs = len(scored) * (len(scored) - 1) // 2
    if 0 < len(tested) < n_pairs:
        finding += f"; {n_pairs - len(tested)} of the pairs had too few folds in common for a test"
    return _end(finding, result, "fold")


def conclude_datasets(result: DatasetResults) -> str:
    pairwise = result.pairwise
    measure = result.measure
    friedman = result.friedman
    names = list(result.ranks.columns)
    n_datasets = len(result.ranks)
    none_shown = f"{_no_difference(names, measure)} over {n_datasets} data sets" if names else ""
    if len(names) < 2:
        finding = _nothing_to_compare(names)
    elif pairwise.empty:
        finding = "The control has no score, so nothing can be tested against it"
    elif n_datasets < 2:
        finding = f"No difference in {measure.quantity} can be tested, as that takes at least two scored data sets"
    elif _are_too_few(result):
        finding = f"{none_shown}, which are too few for even a clean sweep to show one"
    elif len(names) > 2 and friedman.p_value >= LEVEL:
        finding = f"{none_shown} (Friedman {p_is(friedman.p_value)})"
    elif pairwise.better.notna().any():
        finding = _wins(pairwise, pairwise.better == pairwise.a, measure)
    elif len(names) > 2:
        finding = (
            f"The ranks by {measure.quantity} differ overall (Friedman {p_is(friedman.p_value)}), "
            f"but no {'single pair' if result.control is None else 'model'} is shown to differ"
            f"{'' if result.control is None else ' from ' + result.control} ({_smallest_p(pairwise)})"
        )
    else:
        finding = f"{none_shown} ({_smallest_p(pairwise)})"
    return _end(finding, result, "data set")


def _are_too_few(result: DatasetResults) -> bool:
    n_datasets, n_models = result.ranks.shape
    if result.critical_difference is not None:
        return result.critical_difference > n_models - 1
    return len(result.pairwise) * 0.5 ** (n_datasets - 1) >= LEVEL


def _nothing_to_compare(scored: list[str]) -> str:
    return f"{f'Only {scored[0]}' if scored else 'No model'} was scored, so there is nothing to compare"


def _no_difference(names: list[str], measure: Measure) -> str:
    who = in_words(names) if len(names) <= 4 else f"the {len(names)} models"
    return f"No difference in {measure.quantity} is shown between {who}"


def _smallest_p(tested: pd.DataFrame) -> str:
    return f"{'smallest adjusted ' if len(tested) > 1 else ''}{p_is(tested.p_adjusted.min())}"


def _wins(tested: pd.DataFrame, a_leads: pd.Series, measure: Measure) -> str:
    shown = tested.assign(winner=tested.a.where(a_leads, tested.b), loser=tested.b.where(a_leads, tested.a))
    shown = shown[shown.p_adjusted < LEVEL]
    winners_over: dict[tuple[str, ...], list[str]] = {}
    for winner, losers in shown.groupby("winner", sort=False).loser:
        winners_over.setdefault(tuple(losers), []).append(str(winner))
    largest = sorted(winners_over.items(), key=lambda pair: -len(pair[0]))[:MAX_CLAUSES]
    clauses = [
        f"{in_words(winners)} {'has' if len(winners) == 1 else 'have'} {measure.advantage} than {in_words(losers)}"
        for losers, winners in largest
    ]
    finding = "; ".join(clauses)
    if n_more := len(shown) - sum(len(losers) * len(winners) for losers, winners in largest):
        finding += f"; the table of pairs has {n_more} more"
    relation = "=" if len(shown) == 1 else "at most"
    finding += f" ({'adjusted ' if len(tested) > 1 else ''}{p_is(shown.p_adjusted.max(), relation)})"
    return f"{finding}; no other difference is shown" if len(shown) < len(tested) else finding


def _end(finding: str, result: FoldResults | DatasetResults, unit: str) -> str:
    scores = result.scores if isinstance(result, DatasetResults) else result.by_fold
    unscored = scores.columns[scores.isna().all()]
    failing = set(result.failures["name"])
    if failed := [name for name in unscored if name in failing]:
        finding += f"; {in_words(failed)} failed on every {unit}"
    if treeless := [name for name in unscored if name not in failing]:
        finding += f"; {in_words(treeless)} {'is no tree' if len(treeless) == 1 else 'are no trees'}"
    return f"{finding}."
