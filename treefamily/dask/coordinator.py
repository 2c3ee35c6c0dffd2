"""Growing one tree from a Dask frame.

The usual builder searches the large nodes while their rows stay in the partitions. Each level takes a few passes over
all partitions, however few rows it has left, so small nodes are moved to one worker each and finished there.
"""

import logging
from typing import Any

import attrs
import numpy as np
from tqdm import tqdm

from ..builder import Builder
from ..data.progress import is_watched
from ..data.wording import counted
from ..engine.assembly import GrowingTree
from ..engine.binned.bins import sums_per_segment
from ..engine.node_policies import first_rule_met
from ..engine.nodes import NodeBatch, Waiting
from ..engine.policies import Policies
from ..engine.search.choice import Chooser
from ..engine.search.scoring import RowsWanted
from ..fitting import Fitted, prune_trees, run_builder
from ..recipe import Recipe
from ..tree.arrays import BoolArray
from .errors import NeedsWholeTable, needs_rows
from .moving import finish_on_workers
from .pairing import pair_up
from .sample import TableFacts
from .store import DistributedRows
from .survey import Survey, survey_table

#: A worker is taken to have room for the rows of the largest partition, and at least for this many.
LEAST_WORKER_ROWS = 10_000
#: Moving rows takes about as long as searching this many levels where they are.
LEVELS_PER_MOVE = 3

logger = logging.getLogger("treefamily")


def fit_on_partitions(
    recipe: Recipe, X: Any, y: Any, weights: Any, categorical_features: Any, seed: int
) -> tuple[Survey, Fitted]:
    """What is known of the data, and the tree. Raises `NeedsWholeTable` if the recipe cannot work on partitions."""
    policies = recipe.read()
    _check_policies(policies)
    with tqdm(bar_format="{desc} [{elapsed}]", leave=False, disable=not is_watched()) as progress:
        _report(progress, f"reading {X.npartitions:,} partitions")
        given = pair_up(X, y, weights)
        survey = survey_table(X, y, given, recipe.target.task, categorical_features, recipe.max_integer_levels)

        _report(progress, f"encoding {len(survey):,} rows")
        root = DistributedRows.at_root(given, survey, TableFacts.of(survey, recipe.target, seed))
        worker_rows = max(LEAST_WORKER_ROWS, *survey.sizes)
        builder = _Coordinator(policies, Chooser(policies), GrowingTree(1), worker_rows=worker_rows, progress=progress)
        try:
            grown = run_builder(builder, root.sample, lambda: root)
        except RowsWanted:
            needs_rows()
    unpruned = Fitted(positions=np.zeros(1, np.intp), sample=root.sample, grown=grown, tree=grown, reports=[{}])
    (fitted,) = prune_trees(policies, unpruned)
    return survey, fitted


def _check_policies(policies: Policies) -> None:
    """Refuse what is known to need all rows. Any other policy that does is found out when it asks for them."""
    if policies.obstacle_to_bins:
        raise NeedsWholeTable(policies.obstacle_to_bins)
    for pruner in policies.pruners:
        if pruner.claims.reads_rows:
            name, _, _ = pruner.name.partition("(")
            raise NeedsWholeTable(
                f"the pruner {name} reads the rows, as it does if cp is cross-validated "
                "(a number as cp works on partitions)"
            )


@attrs.frozen(kw_only=True)
class _Coordinator(Builder):
    """A builder that has the workers finish nodes of up to `worker_rows` rows."""

    worker_rows: int
    progress: Any

    def grow(self, nodes: NodeBatch) -> list[Waiting]:
        nodes = nodes.without(self.stops(nodes, nodes.view))
        if not nodes:
            return []
        is_moving = self._worth_moving(nodes)
        if is_moving.any():
            moving = nodes.without(~is_moving)
            self._report("finishing", moving)
            for ids, subtrees in finish_on_workers(moving, self.chooser, self.worker_rows):
                self.tree.graft(ids, subtrees)
        if is_moving.all():
            return []
        staying = nodes.without(is_moving)
        self._report("searching", staying)
        return super().grow(staying)

    def _worth_moving(self, nodes: NodeBatch) -> BoolArray:
        """Which nodes to move to the workers now."""
        none = np.zeros(len(nodes), bool)
        if nodes.depth == 0 or self.budget:  # a limit on leaves must compare the splits of all nodes
            return none
        # If growth will stop soon anyway, only the very smallest nodes are worth a move.
        deeper = attrs.evolve(nodes.view, depth=nodes.view.depth + LEVELS_PER_MOVE)
        stops_soon = (first_rule_met(self.policies.stopping, deeper) >= 0).all()
        is_small = nodes.summary.n_rows <= (LEAST_WORKER_ROWS if stops_soon else self.worker_rows)
        # A move reads every partition. So small nodes wait until no others are left, or their sums outgrow a partition.
        n_sums = is_small.sum() * sums_per_segment(nodes.sample.outcomes.n_classes)
        return is_small if is_small.all() or n_sums >= self.worker_rows else none

    def _report(self, action: str, nodes: NodeBatch) -> None:
        n_rows = nodes.summary.n_rows.sum()
        _report(self.progress, f"depth {nodes.depth}: {action} {counted(len(nodes), 'node')} of {n_rows:,} rows")


def _report(progress: Any, stage: str) -> None:
    logger.info(stage)
    progress.set_description_str(stage)
