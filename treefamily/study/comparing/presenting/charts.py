"""What each chart shows, as lines, dots and labels. `svg` and `figures` both draw from these."""

from collections.abc import Sequence
from itertools import combinations
from typing import Literal

import attrs
import numpy as np
import pandas as pd

from ....export.wording import printable
from ....tree.arrays import FloatArray
from ..dataset_results import DatasetResults
from ..fold_results import FoldResults

#: Okabe and Ito's colours, which stay apart under colour blindness, without the yellow.
COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000")
INK = "#1f2933"
GREY = "#8793a1"
#: The share of a row's height over which its folds are spread.
SPREAD = 0.5
#: On a curve, the models at one size are spread over this part of that.
CURVE_SPREAD = 0.5
#: Longer names are cut short in a chart. The tables have them in full.
MAX_NAME = 40


@attrs.frozen
class Polyline:
    x: Sequence[float]
    y: Sequence[float]
    colour: str = INK
    width: float = 2
    dashed: bool = False


@attrs.frozen
class Dots:
    x: Sequence[float] | FloatArray
    y: Sequence[float] | FloatArray
    colour: str = INK
    radius: float = 4.5
    opacity: float = 1


@attrs.frozen
class Label:
    """Text beside a point, just outside the left or the right edge of the chart."""

    y: float
    text: str
    side: Literal["left", "right"] = "left"


@attrs.frozen(kw_only=True)
class Chart:
    """Marks in data coordinates. With `n_rows`, y counts rows from the top and has no axis.

    Attributes:
        legend: The colour of each name.
        x_ticks: Ticks that also fix the start of the axis. None chooses both from the data.
        x_names: In place of ticks, the names of the places 0, 1, 2 and so on.
    """

    x_label: str
    y_label: str = ""
    lines: list[Polyline]
    dots: list[Dots]
    labels: list[Label] = attrs.Factory(list)
    legend: list[tuple[str, str]] = attrs.Factory(list)
    n_rows: float | None = None
    x_ticks: Sequence[float] | None = None
    x_names: Sequence[str] = ()

    def values(self, axis: Literal["x", "y"]) -> list[float]:
        return [value for mark in (*self.lines, *self.dots) for value in getattr(mark, axis)]


def colour_at(position: int) -> str:
    return COLOURS[position % len(COLOURS)]


def _short(name: str) -> str:
    text = printable(name)
    return text if len(text) <= MAX_NAME else f"{text[: MAX_NAME - 11]}…{text[-10:]}"


def score_chart(result: FoldResults) -> Chart:
    summary = result.summary
    rows = [
        (
            _short(name),
            colour_at(position),
            result.by_fold[name].to_numpy(),
            *summary.loc[name, ["low", "mean", "high"]],
        )
        for position, name in enumerate(summary.index)
    ]
    return _strips(result.measure.name, rows, [])


def difference_chart(result: FoldResults) -> Chart:
    pairs = result.pairwise
    if pairs.empty:
        raise ValueError("there are no differences to plot, since only one model was run.")
    rows = [
        (f"{_short(a)} − {_short(b)}", INK, (result.by_fold[a] - result.by_fold[b]).to_numpy(), low, mean, high)
        for a, b, low, mean, high in pairs[["a", "b", "low", "difference", "high"]].itertuples(index=False)
    ]
    zero = Polyline([0, 0], [-0.5, len(rows) - 0.5], GREY, 1, dashed=True)
    return _strips(f"difference in {result.measure.name}", rows, [zero])


def _strips(x_label: str, rows: list[tuple], lines: list[Polyline]) -> Chart:
    """For each (name, colour, value on each fold, low, mean, high), faint dots under the mean and its interval."""
    dots = []
    labels = []
    for y, (name, colour, values, low, mean, high) in enumerate(rows):
        labels.append(Label(y, name))
        known = values[np.isfinite(values)]
        if len(known):
            dots += [Dots(known, y + _offsets(len(known)), colour, 2.5, 0.28), Dots([mean], [y], colour, 5)]
        if np.isfinite(low):
            lines.append(Polyline([low, high], [y, y], colour, 3))
    return Chart(x_label=x_label, lines=lines, dots=dots, labels=labels, n_rows=len(rows))


def _offsets(count: int) -> FloatArray:
    return SPREAD * ((np.arange(count) + 0.5) / count - 0.5)


def size_chart(result: FoldResults) -> Chart:
    """Mean score against mean leaves. A model that has no leaves is a dashed line."""
    summary = result.summary
    sizes = summary.n_leaves[summary["mean"].notna()]
    if sizes.isna().all():
        raise ValueError("there is no size to plot, since none of the scored models is a tree.")
    span = [sizes.min() * 0.92, sizes.max() * 1.08]
    lines = []
    dots = []
    legend = []
    for position, (name, row) in enumerate(summary.iterrows()):
        mean = row["mean"]
        if pd.isna(mean):
            continue
        colour = colour_at(position)
        remark = " (no tree)" if pd.isna(row.n_leaves) else ""
        legend.append((_short(str(name)) + remark, colour))
        if pd.isna(row.n_leaves):
            lines.append(Polyline(span, [mean, mean], colour, 1.5, dashed=True))
            continue
        later = summary.iloc[position + 1 :]  # each dot that would cover this one leaves a ring of it in view
        covers = (later.n_leaves == row.n_leaves) & ((later["mean"] - mean).abs() <= max(0, row["std"]) / 10)
        dots.append(Dots([row.n_leaves], [mean], colour, 5.5 + 2.5 * int(covers.sum())))
        if pd.notna(row.low):
            lines.append(Polyline([row.n_leaves] * 2, [row.low, row.high], colour))
    return Chart(
        x_label=f"mean number of {result._size_unit}",
        y_label=result.measure.name,
        lines=lines,
        dots=dots,
        legend=legend,
    )


def curve_chart(result: FoldResults) -> Chart:
    """The mean score and its interval at each size. The sizes stand at equal steps, and the models side by side."""
    curve = result.curve
    names = list(curve.name.unique())
    sizes = list(curve.leaves.unique())
    lines = []
    dots = []
    for position, name in enumerate(names):
        colour = colour_at(position)
        own = curve[curve.name == name]
        shift = CURVE_SPREAD * _offsets(len(names))[position]
        own = own.assign(x=np.arange(len(sizes)) + shift).dropna(subset="mean")
        lines.append(Polyline(list(own.x), list(own["mean"]), colour))
        for x, low, high in own[["x", "low", "high"]].dropna().to_numpy():
            lines.append(Polyline([x, x], [low, high], colour, 1))
        dots.append(Dots(list(own.x), list(own["mean"]), colour, 3.5))
    return Chart(
        x_label="most leaves allowed",
        y_label=result.measure.name,
        lines=lines,
        dots=dots,
        legend=[(_short(name), colour_at(position)) for position, name in enumerate(names)],
        x_names=list(map(str, sizes)),
    )


KINDS = {"scores": score_chart, "size": size_chart, "differences": difference_chart, "curve": curve_chart}


def rank_chart(result: DatasetResults) -> Chart:
    """The critical-difference diagram, with a bar across each run of models that the tests do not tell apart."""
    ranks = result.ranks.mean().dropna().sort_values(kind="stable")
    if len(ranks) < 2:
        raise ValueError("there are no ranks to plot, since no data set has scores for two models.")
    names = list(ranks.index)
    n_left = (len(ranks) + 1) // 2
    shown = result.pairwise[result.pairwise.better.notna()]
    cliques = find_cliques(names, set(map(frozenset, zip(shown.a, shown.b, strict=True))))
    if result.control is not None:  # the others were not tested against each other
        cliques = [(first, last) for first, last in cliques if result.control in names[first : last + 1]]
        cliques = [(cliques[0][0], cliques[-1][1])] if cliques else []
    # From the bottom: the axis, a level for each bar, a row for each name on either side, and the critical difference.
    lines = []
    dots = []
    labels = []
    top = 0
    if (critical := result.critical_difference) is not None:
        lines += [Polyline([1, 1 + critical], [0, 0]), *(Polyline([x, x], [-0.12, 0.12]) for x in (1, 1 + critical))]
        labels = [Label(0, f"CD = {critical:.2f}")]
        top = 1
    axis = top + n_left + len(cliques) / 3
    for position, name in enumerate(names):
        left = position < n_left
        rank = ranks[name]
        colour = colour_at(list(result.scores.columns).index(name))
        y = top + n_left - 1 - (position if left else len(names) - 1 - position)
        lines.append(Polyline([rank, rank, 1 if left else len(names)], [axis, y, y], colour, 1.5))
        labels.append(Label(y, f"{_short(name)} ({rank:.2f})", "left" if left else "right"))
    for level, (first, last) in enumerate(cliques):
        ends = [ranks.iloc[first], ranks.iloc[last]]
        heights = [axis - 0.4 - level / 3] * 2
        lines.append(Polyline(ends, heights, INK, 4))
        dots.append(Dots(ends, heights, INK, 3.5))
    ticks = range(1, len(names) + 1)
    return Chart(
        x_label="mean rank (1 is best)", lines=lines, dots=dots, labels=labels, n_rows=axis + 0.5, x_ticks=ticks
    )


def find_cliques(names: list[str], differing: set[frozenset[str]]) -> list[tuple[int, int]]:
    """The first and last position of each longest run of two or more `names` in which no pair differs."""
    cliques: list[tuple[int, int]] = []
    for first in range(len(names)):
        last = first
        while last + 1 < len(names) and differing.isdisjoint(map(frozenset, combinations(names[first : last + 2], 2))):
            last += 1
        if last > max(first, cliques[-1][1] if cliques else 0):
            cliques.append((first, last))
    return cliques
