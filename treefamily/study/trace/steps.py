"""Reading the record: what happened at each node and to each feature, and why."""

from collections.abc import Hashable, Iterator
from typing import Any

import attrs
import numpy as np

from ...engine.search.splitters import CutSplitter, DivisionSplitter
from ...export.missing import with_missing
from ...policies.criteria.working import Measurements
from ...tree.conditions import Branch, branch_conditions, show_threshold, walk_branches
from ...tree.node import Node
from ...tree.schema import Feature
from ...tree.splits import Threshold
from ...views.claims import Claims, attribute
from ..variants import label_of
from .pruning import Pruning
from .recorder import Search


@attrs.define(eq=False)
class FeatureSplit:
    """One feature's best split at one node.

    Attributes:
        score: The final score, or NaN if the feature has no split.
        measured: The table that holds it, at `place`. None if it has no split.
        number: Its place among the splits of the search.
    """

    feature: Feature
    position: int
    score: float
    chosen: bool
    reason: str
    measured: Measurements | None = None
    place: int = 0
    number: int = 0


@attrs.frozen(eq=False)
class Step:
    """One node of the tree as it was grown, with the tests on the way to it in words."""

    pruning: Pruning
    branch: Branch
    node: Node
    origin: int
    path: str

    @property
    def search(self) -> tuple[Search, int] | None:
        return self.pruning.record.searches.get(self.origin)

    @property
    def stop(self) -> str | None:
        """Why the node is a leaf, or None if it was split."""
        record = self.pruning.record
        if not self.node.is_leaf:
            return None
        if self.search:
            search, place = self.search
            if (search.places[place] < 0).all():
                n_values = search.n_values[place]
                features = "no feature that was searched" if (n_values < 0).any() else "no feature"
                return f"{features} {'has a split that is allowed' if (n_values > 1).any() else 'separates its rows'}"
            if search.winners[place] < 0:
                return "the criterion rules out every split"
        rule = record.rules.get(self.origin)
        policy = record.recipe.pruning[0] if rule is None else record.recipe.stopping[rule]
        reason = attribute(policy, "reason") or f"the rule {label_of(policy)} says to stop"
        return reason(self.node) if callable(reason) else reason

    def splits(self) -> list[FeatureSplit]:
        """One for each feature, in the order of the columns; none if the node stopped before any search."""
        if not self.search:
            return []
        search, at = self.search
        features = self.pruning.grown.schema.features
        scores = search.scores[at].tolist()
        winner = -1 if self.node.is_leaf else int(search.winners[at])
        reasons = self._reasons(search, at)
        return [
            FeatureSplit(feature, k, scores[k], k == winner, reasons[k], search.tables[table], place, number)
            if table >= 0
            else FeatureSplit(feature, k, np.nan, False, self._why_no_split(feature, search.n_values[at, k]))
            for k, (feature, (table, place, number)) in enumerate(
                zip(features, search.places[at].tolist(), strict=True)
            )
        ]

    def figures(self, split: FeatureSplit) -> dict[str, float]:
        """Those of the criterion's second stage."""
        assert self.search
        search, at = self.search
        return {name: values.item(at, split.position) for name, values in search.working.items()}

    def tests(self, split: FeatureSplit, shorten: bool) -> list[str]:
        """The condition of each branch, without the feature's name."""
        assert self.search
        splits = self.search[0].splits
        feature = split.feature
        tree = self.pruning.grown
        own: Any = splits.unpack(split.number, tree.schema)[0]
        if isinstance(own, Threshold) and not feature.has_categories and own.threshold < np.inf:
            cut = show_threshold(own, feature)
            tests = [f"<= {cut}", f"> {cut}"]
        else:
            conditions = (condition.after(self.branch.path)[0] for condition in branch_conditions(own, tree.schema))
            tests = [condition.show(shorten).removeprefix(f"{feature.name} ") for condition in conditions]
        branch = splits.tests["missing"][split.number]
        if self.pruning.record.places_missing and branch >= 0 and tests[branch] != "is missing":
            tests[branch] += " or missing"
        return tests

    def _why_no_split(self, feature: Feature, n_values: int) -> str:
        if n_values < 2:
            return {-1: "not searched", 0: "all missing", 1: "one value"}[n_values]
        recipe = self.pruning.record.recipe
        by_kind = {"categorical": recipe.categorical, "ordered": recipe.ordered or recipe.categorical}
        if not isinstance(by_kind.get(feature.kind, recipe.numeric), CutSplitter | DivisionSplitter):
            return "no split proposed"
        # A criterion may refuse a split by a score of minus infinity, but none that works out its score does.
        causes = ["branches too small"]
        if Claims.of(recipe.criterion) == Claims() and not attribute(recipe.criterion, "working"):
            causes.append("refused by the criterion")
        if feature.has_categories and any(Claims.of(pruner).max_leaves for pruner in recipe.pruning[:1]):
            causes.append("too many for the leaves that are left")
        return ", or ".join(causes)

    def _reasons(self, search: Search, at: int) -> list[str]:
        level = search.level[at].tolist()
        winner = search.winners[at]
        reasons = ["tie: an earlier column wins" if tied else "lower score" for tied in level]
        n_rivals = sum(level)
        for reason, mask in reversed(search.ruled_out.items()):
            for position in mask[at].nonzero()[0].tolist():
                reasons[position] = reason
                level[position] = False
        if winner >= 0 and self.node.is_leaf:
            reasons[winner] = f"best, but {self.stop}"
        elif winner >= 0:
            others = " of those not ruled out" if n_rivals > 1 else ""
            reasons[winner] = f"highest score{', and first in a tie' if sum(level) > 1 else others}"
        return reasons


def walk_steps(pruning: Pruning, max_depth: int | None = None, shorten: bool = False) -> Iterator[Step]:
    """The nodes down to `max_depth`, each followed by all that lie below it."""
    origins = pruning.grown.figures["origin"].tolist()
    words = list[dict[Hashable, str]]()
    for branch in walk_branches(pruning.grown):
        node = branch.node
        if max_depth is not None and node.depth > max_depth:
            continue
        path = dict(words[node.depth - 1]) if node.depth else {}
        if branch.condition is not None:
            name = branch.condition.feature.name
            path[name] = with_missing(branch.path[name], shorten, in_rule=True)
        words[node.depth :] = [path]
        yield Step(pruning, branch, node, origins[node.id], " and ".join(path.values()))
