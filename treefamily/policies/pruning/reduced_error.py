"""Reduced-error pruning."""

from collections.abc import Iterator
from typing import Any, ClassVar, Literal

import attrs
import numpy as np

from ...recipe import Training
from ...tree.arrays import TIE, BoolArray, FloatArray
from ...tree.cohort import Cohort
from ...tree.pickling import added_fields
from ...tree.tree import Tree
from ...views.claims import Claims
from ..settings import check_number, flag
from .folds import for_each_row, random_places, tuple_if_sequence
from .savings import held_out_savings, priced_as


@added_fields(early=False, ties="prune")
@attrs.frozen
class ReducedError:
    """Grow the tree again without some rows, and keep the smallest subtree with the least error on those rows.

    Attributes:
        holdout: The share of the rows to hold out, drawn class by class, or a mask that is True for each such row.
        random_state: The seed of the draw.
        early: Prune before growth: from the root down, make a split only if it lowers the held-out error by itself.
            That misses a split which pays only through those below it.
        ties: What becomes of a split that leaves the held-out error as it is: `"prune"` or `"keep"`.
    """

    holdout: float | tuple[bool, ...] = attrs.field(default=1 / 3, converter=tuple_if_sequence)
    random_state: Any = attrs.field(default=0, kw_only=True)
    early: bool = attrs.field(default=False, validator=flag, kw_only=True)
    ties: Literal["prune", "keep"] = attrs.field(default="prune", kw_only=True)
    claims: ClassVar[Claims] = Claims(tree_seeded=True, reads_rows=True)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.ties, str) or self.ties not in ("prune", "keep"):
            raise ValueError(f'ties must be "prune" or "keep", got {self.ties!r}.')
        if not isinstance(self.holdout, tuple):
            check_number("holdout", self.holdout, 0, 1)
        elif not all(isinstance(held, bool) for held in self.holdout):
            raise ValueError("holdout must be a share of the rows, or a mask of True and False with one for each row.")

    @property
    def reason(self) -> str | None:
        """Why a node stays a leaf, if this is a way to stop growth."""
        effect = "does worse" if self.ties == "keep" else "does no better"
        return f"its split {effect} on the held-out rows" if self.early else None

    def __call__(self, tree: Tree, training: Training) -> Tree:
        if tree.n_nodes == 1:
            return tree
        held = self._held(training)
        if held.all() or not held.any():
            raise ValueError(
                f"holdout takes {held.sum()} of {len(held)} rows; some must grow the tree and some prune it."
            )
        whole = tree
        tree = training.regrow((~held).nonzero()[0])
        data = training.sample.data.take(held.nonzero()[0])
        (at_root,), savings = held_out_savings(priced_as(whole, tree, [0]), data, Cohort.at_root(data.weights))
        own = savings[:, 0]
        least = TIE * np.abs(own) if self.ties == "prune" else -TIE * (np.abs(own) + at_root[0])
        totals = own.copy()
        gained = np.zeros(tree.n_nodes)
        kept = np.zeros(tree.n_nodes, bool)
        for level in reversed(tree.levels):
            if not self.early:
                totals[level] += tree.sum_children(gained, level)
            kept[level] = totals[level] > least[level] if self.ties == "prune" else totals[level] >= least[level]
            gained[level] = totals[level] * kept[level]
        if training.steps is not None:
            error = at_root[0] if self.early else at_root[0] - own.sum()
            is_divided = any(((parts > 0) & (parts < 1)).any() for _, _, parts in tree.visits(data.values))
            for node, sentence, figures in self._steps(tree, totals, kept, error, data.weights.sum(), is_divided):
                training.explain(tree, node, sentence, **figures)
        return tree.cut(~kept)

    def _steps(
        self, tree: Tree, savings: FloatArray, kept: BoolArray, error: float, weight: float, is_divided: bool
    ) -> Iterator[tuple[int, str, dict[str, float]]]:
        """For `trace`, each decision in turn, with the held-out score of the whole tree either way."""
        is_accuracy = tree.schema.classes is not None and tree.loss is None and tree.class_scale is None
        name = "accuracy" if is_accuracy else "mean squared error" if tree.schema.classes is None else "mean cost"
        if is_divided:
            name += " (of each part of a divided row by itself, where predict blends the parts)"
        inner = (~tree.is_leaf).nonzero()[0].tolist()
        reached = {-1}
        for node in inner if self.early else reversed(inner):
            if self.early and tree.parents[node] not in reached:
                continue
            errors = (error, error - savings[node]) if self.early else (error + savings[node], error)
            error = errors[bool(kept[node])]
            if kept[node]:
                reached.add(node)
            means = [own / weight if own > TIE * abs(savings[node]) else 0.0 for own in errors]
            as_leaf, as_split = (1 - mean if is_accuracy else mean for mean in means)
            shown = [f"{score:.1%}" if is_accuracy else f"{score:.6g}" for score in (as_leaf, as_split)]
            sentence = f"held-out {name} is {shown[0]} with a leaf here, and {shown[1]} with the split"
            figures = {"as_leaf": as_leaf, "as_split": as_split}
            yield node, f"{sentence}: {'kept' if kept[node] else 'pruned'}.", figures

    def _held(self, training: Training) -> BoolArray:
        data = training.sample.data
        if isinstance(self.holdout, tuple):
            return for_each_row("holdout", self.holdout, data)
        places = random_places(data, self.random_state, training.seed)
        return (np.diff((np.arange(places.max() + 2) * self.holdout).round()) > 0)[places]
