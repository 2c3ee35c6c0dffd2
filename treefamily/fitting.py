"""The engine's one entry: a recipe, one encoded table and some roots go in, and a tree for each root comes out."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

import attrs
import numpy as np

from .builder import Builder, Observer
from .data.dataset import Dataset
from .engine.assembly import GrowingTree
from .engine.batches import Root, cut_into_batches
from .engine.best_first import LeafBudget
from .engine.labelling import label_nodes
from .engine.opening import open_store
from .engine.policies import Policies
from .engine.sample import Sample
from .engine.search.scoring import RowsWanted
from .engine.store import RowStore
from .engine.workers import Workers
from .lookahead import new_chooser
from .recipe import Report, Training
from .tree.arrays import IntArray
from .tree.tree import Tree
from .views.claims import Policy


@attrs.frozen(eq=False)
class Fitted:
    """Trees that were fitted together, as one `Tree` with a root for each.

    Attributes:
        positions: Which of the roots that were asked for they belong to.
        grown: The same before pruning.
        reports: What the pruners had to say about each.
    """

    positions: IntArray
    sample: Sample
    grown: Tree
    tree: Tree
    reports: list[Report]


def fit_trees(
    policies: Policies, data: Dataset, roots: Sequence[Root], workers: Workers, observer: Observer | None = None
) -> Iterator[Fitted]:
    """Grow and prune a tree for each root, batch by batch. Each is the tree that its rows alone would give."""
    for positions in cut_into_batches(data, roots):
        sample = Sample.of(data, [roots[position] for position in positions], policies.target, workers)
        grown = grow_trees(policies, sample, observer)
        yield from prune_trees(policies, Fitted(positions, sample, grown, grown, [{} for _ in positions]))


def grow_trees(policies: Policies, sample: Sample, observer: Observer | None = None) -> Tree:
    """Grow in memory. It starts again if the criterion turns out to read rows."""
    is_watched = observer is not None
    chooser = new_chooser(policies, is_watched)
    builder = Builder(policies, chooser, GrowingTree(sample.n_trees), observer=observer or Observer())
    try:
        return run_builder(builder, sample, partial(open_store, sample, policies, is_watched))
    except RowsWanted:
        return grow_trees(policies.reading_rows(), sample, observer)


def run_builder(builder: Builder, sample: Sample, open_roots: Callable[[], RowStore]) -> Tree:
    """Grow from the roots and label the nodes. Under a limit on leaves, grow again until every split fits."""
    policies = builder.policies
    budget = None if policies.max_leaves is None else LeafBudget(policies.max_leaves)
    while True:
        builder = attrs.evolve(builder, tree=GrowingTree(sample.n_trees), budget=budget)
        builder.recurse(builder.start(open_roots()))
        budget = budget.again() if budget else None
        if budget is None:
            return label_nodes(builder.tree.to_tree(sample, policies.missing.fallback), policies.leaf, sample)


def prune_trees(policies: Policies, fitted: Fitted, first: int = 0) -> Iterator[Fitted]:
    """Apply the pruners from the `first` on. One that is not vectorized parts the trees for good."""
    if first == len(policies.pruners):
        yield fitted
        return
    pruner = policies.pruners[first]
    for part in [fitted] if pruner.claims.vectorized else _one_by_one(fitted, policies):
        pruned = _prune(pruner, part.tree, _training(policies, first, part))
        yield from prune_trees(policies, attrs.evolve(part, tree=pruned), first + 1)


def _prune(pruner: Policy, tree: Tree, training: Training) -> Tree:
    paths = [report.get("pruning_path") for report in training.reports]
    pruned = pruner.function(tree, training)
    if not isinstance(pruned, Tree) or pruned.n_roots != tree.n_roots:
        raise ValueError(f"the pruner {pruner.name} must return a Tree, such as tree.cut(mask); got {pruned!r}.")
    for report, path in zip(training.reports, paths, strict=True):
        if path is not None and report.get("pruning_path") is path and pruned is not tree:
            del report["pruning_path"]  # pruning along an earlier pruner's path again would undo this one
    return pruned


def _one_by_one(fitted: Fitted, policies: Policies) -> Iterator[Fitted]:
    sample = fitted.sample
    if sample.n_trees == 1:
        yield fitted
        return
    for place, (grown, tree) in enumerate(zip(fitted.grown.separate(), fitted.tree.separate(), strict=True)):
        own = Sample.of(sample.data, [sample.root(sample.members_of(place))], policies.target, sample.workers)
        yield Fitted(fitted.positions[[place]], own, grown, tree, [fitted.reports[place]])


def _training(policies: Policies, position: int, fitted: Fitted) -> Training:
    """What the pruner at `position` is handed."""
    earlier = attrs.evolve(policies, pruners=policies.pruners[:position])
    label = partial(label_nodes, leaf=policies.leaf, sample=fitted.sample)
    return Training(
        fitted.sample, partial(_regrow, earlier, fitted.sample), label, fitted.reports, policies.forced_levels
    )


def _regrow(policies: Policies, sample: Sample, subsets: Sequence[IntArray]) -> Iterator[tuple[IntArray, Tree]]:
    roots = [sample.root(np.asarray(members)) for members in subsets]
    for fitted in fit_trees(policies, sample.data, roots, sample.workers):
        yield fitted.positions, fitted.tree.with_classes(sample.schema.classes)
