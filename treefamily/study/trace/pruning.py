"""What pruning did to each node, found by following the nodes' origins from one tree to the next."""

from collections.abc import Iterator
from functools import cached_property

import attrs
import numpy as np

from ...data.wording import counted
from ...tree.tree import Tree
from ...views.claims import Claims, attribute
from ..variants import label_of
from .recorder import Recorder


def pruner_name(pruner: object) -> str:
    """A function's name, or a class's without its settings."""
    return label_of(pruner).partition("(")[0]


def numbers_by_origin(tree: Tree) -> dict[int, int]:
    """The number in `tree` of each node that the builder made."""
    return {origin: number for number, origin in enumerate(tree.figures["origin"].tolist()) if origin >= 0}


@attrs.frozen(eq=False, slots=False)
class Pruning:
    """The trees of a record. A first pruner that gives a `reason` to stop, or limits the leaves, is part of growth."""

    record: Recorder

    @cached_property
    def first(self) -> int:
        """The position of the first pruner that is no part of growth."""
        first_pruners = self.record.recipe.pruning[:1]
        return int(any(Claims.of(pruner).max_leaves or attribute(pruner, "reason") for pruner in first_pruners))

    @property
    def grown(self) -> Tree:
        return self.record.trees[self.first]

    @property
    def fitted(self) -> Tree:
        return self.record.trees[-1]

    @cached_property
    def fitted_numbers(self) -> dict[int, int]:
        return numbers_by_origin(self.fitted)

    @cached_property
    def steps(self) -> dict[int, list[tuple[str, dict[str, float]]]]:
        """For the origin of each node that a pruner spoke of, its sentences and figures."""
        found: dict[int, list[tuple[str, dict[str, float]]]] = {}
        for pruner, steps in zip(self.record.recipe.pruning, self.record.pruning_steps, strict=True):
            for number, (origin, sentence, figures) in enumerate(steps, start=1):
                sentence = f"{pruner_name(pruner)}, step {number}: {sentence}"
                found.setdefault(origin, []).append((sentence, {"step": number, **figures}))
        return found

    @cached_property
    def changes(self) -> dict[int, str]:
        """For the origin of each node that lost its split or its place, what became of it in the end."""
        grown = numbers_by_origin(self.grown)
        changes = {}
        for name, before, after in self._stages():
            kept = numbers_by_origin(after)
            origins = before.figures["origin"].tolist()
            # For each node, the highest that is left of it and those below it. Children come first.
            heirs: dict[int, int] = {}
            for number in reversed(range(before.n_nodes)):
                origin = origins[number]
                if origin in kept:
                    heirs[number] = origin
                    if after.is_leaf[kept[origin]] and not before.is_leaf[number]:
                        changes[origin] = f"made a leaf by {name}"
                elif number in heirs:
                    changes[origin] = f"replaced by node {grown[heirs[number]]}, which {name} raised"
                else:
                    changes[origin] = f"removed by {name}"
                if number in heirs:
                    heirs[int(before.parents[number])] = heirs[number]
        changes.pop(-1, None)
        return changes

    def summary(self) -> Iterator[str]:
        yield f"The tree was grown to {counted(self.grown.n_leaves, 'leaf', 'leaves')} and depth {self.grown.depth}."
        for name, before, after in self._stages():
            effect = f"left {after.n_leaves:,} of {counted(before.n_leaves, 'leaf', 'leaves')}"
            unchanged = np.array_equal(after.figures["origin"], before.figures["origin"])
            yield f"Pruning by {name} {'removed nothing' if unchanged else effect}."

    def _stages(self) -> Iterator[tuple[str, Tree, Tree]]:
        trees = self.record.trees[self.first :]
        pruners = self.record.recipe.pruning[self.first :]
        return zip(map(pruner_name, pruners), trees, trees[1:], strict=False)
