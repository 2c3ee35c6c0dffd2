"""Each node's part of the trace as words and figures, ready to be laid out as text or as HTML."""

import math
from collections.abc import Iterator

import attrs
import numpy as np

from ...data.wording import counted
from ...export.missing import show_staying, staying_condition, surrogate_notes, with_missing
from ...export.quality import probability
from ...export.wording import show_prediction, show_share
from ...policies.criteria.working import (
    Measurements,
    Working,
    decrease_of,
    described,
    figure_lines,
    figure_writer,
    impurity_formula,
    show_count,
    working_lines,
)
from ...tree.conditions import meets_missing, node_conditions, staying_weight
from ...tree.node import Node
from ...views.claims import attribute
from ...views.table import SplitTable
from ..variants import label_of
from .steps import FeatureSplit, Step

#: A node shows at most this many features, a split this many branches, and a table this many classes.
MAX_FEATURES = 30
MAX_BRANCHES = 12
MAX_CLASSES = 12


@attrs.define
class Entry:
    """One feature's part of a section. Each row is a branch's condition, followed by a figure for each heading."""

    name: str
    rows: list[list[str]]
    lines: list[str]
    verdict: str
    chosen: bool


@attrs.frozen
class Section:
    """One node's part of the trace.

    Attributes:
        branch: The last test on the way to it.
        answer: What it predicts if it is a leaf, as grown or after pruning. Otherwise it is empty.
        fate: What pruning did to it, in a word or three. It is empty if pruning left it alone.
        lines: What is said before the features: its size, its classes or its mean, and its impurity.
        remarks: What is said after them.
        outcome: Its split or its answer, where missing values go, and what pruning made of it.
    """

    node: Node
    title: str
    branch: str
    answer: str
    fate: str
    lines: list[str]
    headings: list[str]
    entries: list[Entry]
    remarks: list[str]
    outcome: list[str]


class SectionWriter:
    """Writes one node. Its tables have a column for each class that it has, or for weight and mean; then the impurity.

    `is_adjusted` says that nodes answer with something other than their class shares or their mean.
    """

    def __init__(self, step: Step, is_adjusted: bool) -> None:
        self.step = step
        self.is_adjusted = is_adjusted
        self.splits = step.splits()
        self.criterion = step.pruning.record.recipe.criterion
        self.penalty = step.pruning.record.recipe.penalty_in_force
        self.decrease = decrease_of(self.criterion)
        self.whole, self.place = step.pruning.record.wholes[step.origin]
        self.sums: list[float] = self.whole.table.branches[self.place, 0].tolist()
        self.classes: list[int] | None = None
        if (labels := step.pruning.grown.schema.classes) is not None:
            present = [position for position, weight in enumerate(self.sums) if weight > 0]
            self.classes = sorted(sorted(present, key=lambda position: -self.sums[position])[:MAX_CLASSES])
            self.headings = [str(labels[position]) for position in self.classes]
            self.show = figure_writer()
        else:
            sizes = self.whole.impurities[self.place] if self.decrease else [split.score for split in self.splits]
            self.show = figure_writer(max((abs(size) for size in sizes if math.isfinite(size)), default=1.0))
            spread = math.sqrt(max(self.sums[2], 0) / self.sums[0]) if self.sums[0] else 0.0
            self.headings = ["weight", "mean"]
            self.show_mean = figure_writer(spread or abs(self.whole.means[self.place, 0]))
        if self.decrease:
            name = str(getattr(self.decrease.impurity, "__name__", "") or label_of(self.decrease.impurity))
            self.headings.append("impurity" if name == "<lambda>" else name)

    def section(self) -> Section:
        step = self.step
        node = self.step.node
        offered = [split for split in self.splits if split.measured]
        workings = {split: self._working(split) for split in offered}
        if len(offered) > MAX_FEATURES:
            best = set(sorted(offered, key=lambda split: (not split.chosen, -split.score))[:MAX_FEATURES])
            offered = [split for split in offered if split in best]
        return Section(
            node=node,
            title=f"Node {node.id}: {step.path or 'the root'}",
            branch="the root" if step.branch.condition is None else with_missing(step.branch.condition, shorten=True),
            answer=self._answer(),
            fate=self._fate(),
            lines=list(self._opening(bool(offered))),
            headings=self.headings,
            entries=[self._entry(split, workings[split]) for split in offered],
            remarks=list(self._remarks(list(workings.values()))),
            outcome=[*self._decision(), *self._pruning()],
        )

    def _answer(self) -> str:
        pruning = self.step.pruning
        number = pruning.fitted_numbers.get(self.step.origin)
        node = self.step.node if number is None else pruning.fitted.node(number)
        return show_prediction(node) if node.is_leaf else ""

    def _fate(self) -> str:
        pruning = self.step.pruning
        if self.step.origin not in pruning.changes:
            return ""
        return "made a leaf" if self.step.origin in pruning.fitted_numbers else "removed"

    def _rows(self, measured: Measurements, place: int) -> list[list[str]]:
        """The figures of each branch of one candidate."""
        sums = measured.table.branches[place, :MAX_BRANCHES].tolist()
        if self.classes is None:
            pairs = zip(sums, measured.means[place].tolist(), strict=False)
            rows = [[show_count(own[0]), self.show_mean(mean) if own[0] else ""] for own, mean in pairs]
        else:
            rows = [[show_count(own[position]) for position in self.classes] for own in sums]
        if measured.decrease:
            for row, impurity in zip(rows, measured.impurities[place].tolist(), strict=False):
                row.append(self.show(impurity))
        return rows

    def _plain_rows(self, table: SplitTable, place: int) -> list[list[str]]:
        """The same with the impurity left blank."""
        rows = self._rows(Measurements(table.take(np.array([place])), None), 0)
        return [[*row, ""] for row in rows] if self.decrease else rows

    def _opening(self, has_splits: bool) -> Iterator[str]:
        node = self.step.node
        (row,) = self._rows(self.whole, self.place)
        size = counted(node.n_rows, "row")
        if show_count(node.weight) != str(node.n_rows):
            size += f" of weight {show_count(node.weight)}"
        if self.classes is None:
            yield f"{size}: " + ", ".join(map(" ".join, zip(self.headings[1:], row[1:], strict=True)))
        else:
            n_hidden = sum(weight > 0 for weight in self.sums) - len(self.classes)
            shown = zip(self.headings[: len(self.classes)], row, strict=False)
            classes = ", ".join(f"{label} ({weight})" for label, weight in shown)
            impurity = f"; {self.headings[-1]} {row[-1]}" if self.decrease else ""
            hidden = f" and {n_hidden:,} more classes" if n_hidden else ""
            yield f"{size}: {classes}{hidden}{impurity}"
            formula = impurity_formula(self.decrease.impurity, self.sums) if has_splits and self.decrease else None
            if formula:
                yield f"{self.headings[-1]} = {formula} = {row[-1]}"
        if self.is_adjusted and node.counts is None:
            yield f"the leaf policy gives {show_prediction(node)}"
        elif self.is_adjusted:
            share = show_share(probability(self.step.pruning.grown, node))
            yield f"the model's probability of {node.prediction} is {share}"

    def _working(self, split: FeatureSplit) -> Working:
        assert self.step.search and split.measured
        search, at = self.step.search
        first_scores = search.scores if search.first_scores is None else search.first_scores
        return Working(
            score=split.score,
            figures=self.step.figures(split),
            n_cuts=search.n_cuts.item(at, split.position),
            weight=self.step.node.weight,
            show=self.show,
            measured=split.measured,
            place=split.place,
            first_score=first_scores.item(at, split.position),
            penalty=self.penalty,
        )

    def _entry(self, split: FeatureSplit, working: Working) -> Entry:
        assert split.measured
        table = split.measured.table
        tests = self.step.tests(split, shorten=True)
        rows = [[test, *row] for test, row in zip(tests, self._rows(split.measured, split.place), strict=False)]
        if table.source.side_names:
            sides = {f"  × {name}": self._plain_rows(side, split.place) for name, side in table.side.items()}
            rows = [
                own for k, row in enumerate(rows) for own in (row, *([name, *side[k]] for name, side in sides.items()))
            ]
        if len(tests) > MAX_BRANCHES:
            rows.append([f"… and {len(tests) - MAX_BRANCHES:,} more", *[""] * len(self.headings)])
        if working.missing_weight:
            parents = working.table.parents
            rows.append(
                ["missing", *self._plain_rows(SplitTable.with_layout(parents.missing, None, parents.layout), 0)[0]]
            )
        lines = list(map(str, working_lines(self.criterion, working)))
        verdict = f"chosen: {split.reason}" if split.chosen else split.reason
        return Entry(str(split.feature.name), rows, lines, verdict, split.chosen)

    def _remarks(self, workings: list[Working]) -> Iterator[str]:
        n_hidden = len(workings) - MAX_FEATURES
        if n_hidden > 0:
            yield f"Left out: {counted(n_hidden, 'feature')} with lower scores, which to_frame() lists."
        without: dict[str, list[str]] = {}
        for split in self.splits:
            if not split.measured:
                without.setdefault(split.reason, []).append(str(split.feature.name))
        for reason, names in without.items():
            shown = ", ".join(names[:MAX_FEATURES])
            if len(names) > MAX_FEATURES:
                shown += f" and {len(names) - MAX_FEATURES:,} more"
            yield f"Not searched here: {shown}." if reason == "not searched" else f"No split on {shown}: {reason}."
        if self.step.search and self.step.search[0].covers_unsearched:
            for split in [split for split in self.splits if not split.measured][:MAX_FEATURES]:
                if figures := ", ".join(figure_lines(self.step.figures(split))):
                    yield f"  {split.feature.name}: {figures}"
        remarks = attribute(self.criterion, "remarks")
        if workings and callable(remarks):
            yield from map(str, remarks(workings))

    def _decision(self) -> Iterator[str]:
        node = self.step.node
        branch = self.step.branch
        tree = self.step.pruning.grown
        if node.split is None:
            yield f"Leaf: {show_prediction(node)}, because {self.step.stop}."
            return
        yield f"Split on {node.split.feature}{described(self.criterion, node.score or 0.0)}."
        if not meets_missing(tree, node, branch.path):
            return
        conditions = [own.after(branch.path)[0] for own in node_conditions(tree, node)]
        if ways := [with_missing(own, shorten=True) for own in conditions if own.missing and not node.surrogates]:
            more = "; …" if len(ways) > MAX_BRANCHES else ""
            yield f"Missing values: {'; '.join(ways[:MAX_BRANCHES])}{more}."
        if staying := staying_condition(tree, branch):
            answer = f"{show_prediction(node)} ({show_count(staying_weight(node))})"
            yield f"Where {show_staying(tree, node, staying)}, the row stops here and gets: {answer}."
        yield from surrogate_notes(tree, [branch], shorten=True)

    def _pruning(self) -> Iterator[str]:
        node = self.step.node
        origin = self.step.origin
        pruning = self.step.pruning
        for sentence, _ in pruning.steps.get(origin, ()):
            first, *working = sentence.split("\n")
            yield first
            yield from (f"  {line}" for line in working)
        if change := pruning.changes.get(origin):
            yield f"In pruning, it was {change}."
        fitted = pruning.fitted
        number = pruning.fitted_numbers.get(origin)
        if fitted is pruning.grown or number is None or not fitted.is_leaf[number]:
            return
        if not node.is_leaf or fitted.predictions[number] != node.prediction:
            yield f"After pruning it answers {show_prediction(fitted.node(number))}."
