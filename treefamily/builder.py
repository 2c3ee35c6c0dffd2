"""The one builder behind every algorithm: stop, or choose a split, partition and recurse."""

import attrs

from .engine.assembly import GrowingTree
from .engine.best_first import LeafBudget
from .engine.node_policies import first_rule_met
from .engine.nodes import NodeBatch, Waiting
from .engine.policies import Policies
from .engine.search.choice import Choice, Chooser, Decision
from .engine.store import RowStore
from .tree.arrays import BoolArray, IntArray
from .views.node import NodeView


class Observer:
    """Watches the builder decide. This one does nothing."""

    def started(self) -> None:
        """The builder starts at the root. If it does so again, all that went before is void."""

    def stopped(self, nodes: NodeBatch, rules: IntArray) -> None:
        """Which stopping rule made a leaf of each node, or -1. Called before a search and after it."""

    def chose(self, choice: Choice) -> None:
        """Each feature's best split, and the winner."""


@attrs.frozen
class Builder:
    """Grows many nodes at a time, so that one search serves a whole level of every tree in a batch."""

    policies: Policies
    chooser: Chooser
    tree: GrowingTree
    budget: LeafBudget | None = None
    observer: Observer = attrs.Factory(Observer)

    def start(self, rows: RowStore) -> list[Waiting]:
        """Grow the roots."""
        self.observer.started()
        return self.grow(self.tree.add_nodes(NodeBatch.at_roots(rows)))

    def grow(self, nodes: NodeBatch) -> list[Waiting]:
        """Make each node a leaf, or split it. Return the children, which are to be grown in turn."""
        nodes = nodes.without(self.stops(nodes, nodes.view))
        if not nodes:
            return []
        choice = self.chooser.choose(nodes, self.budget.room(nodes) if self.budget else None)
        self.observer.chose(choice)
        return self.split(nodes, self.chooser.decide(choice))

    def split(self, nodes: NodeBatch, decision: Decision) -> list[Waiting]:
        """Make those of the splits that the stopping rules, now that they know the scores, still allow."""
        splits = decision.splits.without(self.stops(nodes, nodes.view.scored(decision.scores)))
        if self.budget:
            splits = self.budget.afford(nodes, splits, decision.gains, self.tree.n_nodes)
        splits = self.policies.missing.complete(nodes, splits)
        first_child = self.tree.add_splits(nodes, Decision(splits, decision.scores, decision.gains))
        return nodes.partition(splits, self.policies.missing.fallback, first_child)

    def stops(self, nodes: NodeBatch, view: NodeView) -> BoolArray:
        rules = first_rule_met(self.policies.stopping, view)
        self.observer.stopped(nodes, rules)
        return rules >= 0

    def recurse(self, waiting: list[Waiting]) -> None:
        """Grow these nodes and all below them. A list stands in for Python's stack, so that depth has no limit."""
        waiting.reverse()
        while waiting:
            waiting += reversed(self.grow(self.tree.add_nodes(waiting.pop().with_rows())))
