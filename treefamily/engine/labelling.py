"""Giving every node of a tree the answer of the leaf policy."""

import warnings
from collections.abc import Hashable
from typing import Any

import attrs
import numpy as np

from ..tree.arrays import BoolArray, FloatArray, IntArray, shares
from ..tree.cohort import Cohort
from ..tree.lazy import lazy
from ..tree.tree import Tree
from ..views.claims import Policy
from ..views.rows import Rows
from .node_policies import ask
from .nodes import NodeDetails, Paths
from .outcomes import Summary
from .sample import Sample


@attrs.frozen(eq=False)
class Start:
    """Where the roots of a `Tree` stand in the trees of a sample. They lie deeper only when a policy looks ahead."""

    cohort: Cohort
    paths: Paths
    depth: int = 0

    @classmethod
    def of(cls, sample: Sample) -> "Start":
        return cls(sample.roots, Paths.to_roots(sample.n_trees, len(sample.schema.features)))


@attrs.frozen(eq=False, slots=False)
class _TreeRows:
    """The rows at some nodes of a tree. A tree keeps none, so they are sent down again if the leaf policy asks.

    Attributes:
        empty_sides: For each side column that has been read, the nodes at which it leaves no rows.
    """

    tree: Tree
    nodes: IntArray
    sample: Sample
    start: Start
    empty_sides: dict[Hashable, BoolArray] = attrs.Factory(dict)

    @lazy
    def _cohorts(self) -> list[Cohort]:
        return list(self.sample.cohorts(self.tree, self.start.cohort))

    @property
    def sizes(self) -> FloatArray:
        return np.concatenate([self.sample.node_sizes(cohort) for cohort in self._cohorts])[self.nodes]

    def side_summary(self, name: Hashable) -> Summary:
        levels = [self.sample.summarise_side(name, cohort) for cohort in self._cohorts]
        summary = Summary.concatenate(levels).take(self.nodes)
        self.empty_sides[name] = summary.n_rows == 0
        return summary

    def gather(self) -> list[Rows]:
        rows = [rows for cohort in self._cohorts for rows in self.sample.gather_each(cohort)]
        return [rows[node] for node in self.nodes]

    def paths(self) -> Paths:
        levels = [self.start.paths]
        for level in self.tree.levels[:-1]:
            levels.append(levels[-1].to_children(self.tree.splits.take(np.arange(level.start, level.stop))))
        used = np.concatenate([paths.used for paths in levels])
        return Paths(used, np.concatenate([paths.keys for paths in levels])).take(self.nodes)


def label_nodes(tree: Tree, leaf: Policy, sample: Sample, start: Start | None = None) -> Tree:
    """A node without rows, or without those of a subgroup that the policy reads, gets its parent's answer."""
    start = start or Start.of(sample)
    filled = (tree.figures["weight"] > 0).nonzero()[0]
    rows = _TreeRows(tree, filled, sample, start)
    summary = Summary(tree.statistics, tree.figures["weight"], tree.figures["n_rows"], start.cohort.trees[tree.roots])
    summary = summary.take(filled)
    view = NodeDetails(sample, summary.trees, start.depth + tree.depths[filled], rows.paths, rows).view(summary)
    with np.errstate(invalid="ignore", divide="ignore"):  # what is not finite is explained below
        answers = ask(leaf, view)

    classes = tree.schema.classes
    values, valid = _as_values(answers, len(filled), classes)
    if not valid.all():
        lacking = {name: empty for name, empty in rows.empty_sides.items() if (empty & ~valid).any()}
        _explain_invalid(leaf, answers, valid, lacking, tree)
        filled = filled[valid]
        values = values[valid]
    if len(filled) < tree.n_nodes:
        sources = np.full(tree.n_nodes, -1)
        sources[filled] = np.arange(len(filled))
        for level in tree.levels[1:]:
            sources[level] = np.where(sources[level] < 0, sources[tree.parents[level]], sources[level])
        values = values[sources]
    return tree.with_values(values if classes is None else shares(values))


def _as_values(answers: Any, n_nodes: int, classes: np.ndarray | None) -> tuple[FloatArray, BoolArray]:
    """(nodes, classes or 1) the answers as numbers, and whether each node's can be used."""
    try:
        values = np.array(answers, dtype=np.float64, order="C").reshape(n_nodes, -1)
    except (TypeError, ValueError):
        values = np.empty((n_nodes, 0))
    if values.shape[1] != (1 if classes is None else len(classes)):
        return values, np.zeros(n_nodes, bool)
    # Reducing along a few classes is slow, and their sum tells nearly as much.
    totals = values @ np.ones(values.shape[1])
    valid = np.isfinite(totals)
    if classes is not None:
        valid &= totals > 0
        valid[(values < 0).nonzero()[0]] = False
    return values, valid


def _explain_invalid(
    leaf: Policy, answers: Any, valid: BoolArray, lacking: dict[Hashable, BoolArray], tree: Tree
) -> None:
    """Warn if all answers that failed lack a subgroup that their root has. Otherwise raise."""
    cause = f"no row with a nonzero {' or '.join(map(repr, lacking))}"
    roots_are_valid = valid[: tree.n_roots].all()
    if roots_are_valid and (valid | np.any(list(lacking.values()), axis=0)).all():
        warnings.warn(
            f"{(~valid).sum():,} of {len(valid):,} nodes hold {cause}, so the leaf policy {leaf.name} has no "
            "answer there, and they give their parents'. Have the criterion score such splits -np.inf, or raise "
            "min_samples_leaf.",
            stacklevel=2,
        )
        return
    classes = tree.schema.classes
    wanted = "a finite number" if classes is None else f"a probability for each of the {len(classes)} classes"
    shown = answers[valid.argmin() :][:3] if isinstance(answers, list | np.ndarray) else answers
    message = f"the leaf policy {leaf.name} must return {wanted} at every node, but gave {shown}."
    if lacking:
        message += f" Some nodes hold {cause}."
    elif roots_are_valid:
        message += " If it needs more rows, raise min_samples_leaf."
    raise ValueError(message)
