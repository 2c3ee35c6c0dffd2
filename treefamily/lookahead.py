"""Trying splits by growing below them, for `Finalists.grow`. Each trial is one more root for the same builder."""

from functools import partial
from typing import Any

import attrs
import numpy as np

from .builder import Builder
from .engine.assembly import GrowingTree
from .engine.batches import most_rows
from .engine.labelling import Start, label_nodes
from .engine.nodes import NodeBatch
from .engine.policies import Policies
from .engine.search.choice import Chooser, Decision
from .engine.search.feature_splits import FeatureSplits
from .policies.criteria.names import get_criterion
from .policies.pruning.savings import risk_saved
from .policies.stopping import MaxDepth
from .tree.arrays import FloatArray, IntArray, runs_of_unit_load, sum_by
from .tree.packed import PackedSplits
from .tree.tree import Tree
from .views.claims import Policy
from .views.finalists import Subtrees


def new_chooser(policies: Policies, is_watched: bool = False) -> Chooser:
    return Chooser(policies, partial(look_ahead, policies), is_watched)


def look_ahead(
    policies: Policies,
    nodes: NodeBatch,
    found: FeatureSplits,
    positions: IntArray,
    scores: FloatArray,
    criterion: Any,
    depth: int | None,
) -> Subtrees:
    """Grow below those splits that have `scores`, which has a row for each of the nodes at `positions`."""
    chooser = new_chooser(_policies_below(policies, criterion, None if depth is None else nodes.depth + depth))
    places, features = ((scores > -np.inf) & (found.scores[positions] > -np.inf)).nonzero()
    tried = positions[places]
    risk, n_leaves, saving = np.full((3, *scores.shape), np.nan)
    for part in runs_of_unit_load(nodes.summary.n_rows[tried] / most_rows(nodes.sample.data)):
        cells = places[part], features[part]
        tree = _grow_trials(chooser, nodes.copies(tried[part]), found.at(tried[part], features[part]), scores[cells])
        saving[cells] = sum_by(tree.roots, risk_saved(tree), tree.n_roots)
        risk[cells] = tree.risks[: tree.n_roots] - saving[cells]
        n_leaves[cells] = tree.leaves_by_root
    return Subtrees(risk, n_leaves, saving)


def _policies_below(policies: Policies, criterion: Any, max_depth: int | None) -> Policies:
    below = Policy.of(get_criterion(criterion))
    if policies.criterion.claims.reads_rows:
        below = below.reading_rows()
    stopping = policies.stopping if max_depth is None else (*policies.stopping, Policy.of(MaxDepth(max_depth)))
    return attrs.evolve(policies, criterion=below, stopping=stopping, pruners=())


def _grow_trials(chooser: Chooser, trials: NodeBatch, splits: PackedSplits, scores: FloatArray) -> Tree:
    policies = chooser.policies
    start = Start(trials.rows.cohort, trials.paths, trials.depth)  # type: ignore[attr-defined]
    builder = Builder(policies, chooser, GrowingTree(len(trials)))
    builder.tree.add_nodes(trials)
    builder.recurse(builder.split(trials, Decision(splits, scores, gains=scores)))
    tree = builder.tree.to_tree(trials.sample, policies.missing.fallback)
    return label_nodes(tree, policies.leaf, trials.sample, start)
