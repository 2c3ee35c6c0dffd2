"""Driving the builder through a `Plan`: it makes the given splits, and searches only below `...`."""

from functools import partial

import attrs
import numpy as np

from ...builder import Builder
from ...engine.assembly import GrowingTree
from ...engine.labelling import label_nodes
from ...engine.nodes import NodeBatch
from ...engine.opening import open_store
from ...engine.policies import Policies
from ...engine.sample import ORDERED, Sample
from ...engine.search.choice import Decision
from ...engine.search.columns import ColumnFacts
from ...engine.search.divisions import Listed
from ...engine.search.feature_splits import search_features
from ...engine.search.level_search import Group, LevelSearch
from ...engine.search.scoring import RowsWanted
from ...engine.search.splitters import CutSplitter
from ...engine.store import BestSplits, Job, Scoring, SizeLimits
from ...lookahead import new_chooser
from ...tree.arrays import FloatArray, IntArray
from ...tree.conditions import branch_conditions
from ...tree.packed import HEAVIEST_BRANCH, PackedSplits
from ...tree.splits import Split, Subset, Threshold
from ...tree.tree import Tree
from ...views.table import score_table
from .plan import Plan


def grow_plan(root: Plan, policies: Policies, sample: Sample) -> tuple[Tree, dict[int, Plan]]:
    """The tree, with the answers of the leaf policy, and by its origin the plan of each node that has one."""
    try:
        return _grow(root, policies, sample)
    except RowsWanted:
        return _grow(root, policies.reading_rows(), sample)


def _grow(root: Plan, policies: Policies, sample: Sample) -> tuple[Tree, dict[int, Plan]]:
    tree = GrowingTree(1)
    builder = Builder(policies, new_chooser(policies), tree)
    never_stops = attrs.evolve(builder, policies=attrs.evolve(policies, stopping=()))
    plans = {0: root}
    waiting = [NodeBatch.at_roots(open_store(sample, policies, is_watched=True))]
    while waiting:
        nodes = tree.add_nodes(waiting.pop())
        growing = np.array([plans[node].grows for node in nodes.ids.tolist()]) & (nodes.summary.n_rows > 0)
        if growing.any():
            builder.recurse(builder.grow(_some(nodes, growing.nonzero()[0])))
        tested = np.array([plans[node].split is not None for node in nodes.ids.tolist()]).nonzero()[0]
        if len(tested):
            with np.errstate(invalid="ignore", divide="ignore"):  # a given branch may get no rows
                nodes = _some(nodes, tested)
                given = [plans[node] for node in nodes.ids.tolist()]
                plans.update(enumerate([child for plan in given for child in plan.children], start=tree.n_nodes))
                children = never_stops.split(nodes, _GivenSplits(nodes, given, builder).decision())
                waiting += [part.with_rows() for part in children]
    grown = label_nodes(tree.to_tree(sample, policies.missing.fallback), policies.leaf, sample)
    if sample.schema.classes is None:  # in a pruner's fold a branch may be empty, and NaN as its mean would spread
        is_empty = grown.figures["weight"] == 0
        grown.statistics[is_empty] = grown.values[is_empty] * [0, 1, 0]
    return grown, plans


def _some(nodes: NodeBatch, places: IntArray) -> NodeBatch:
    """Copies of some nodes, which can be split without harm to the others."""
    return attrs.evolve(nodes.copies(places), ids=nodes.ids[places])


class _GivenSplits:
    """Scores the given split of each of some nodes, as the criterion would score it by itself."""

    def __init__(self, nodes: NodeBatch, plans: list[Plan], builder: Builder) -> None:
        self.nodes = nodes
        self.plans = plans
        self.builder = builder
        self.schema = nodes.sample.schema
        self.splits: list[Split] = [plan.split for plan in plans if plan.split is not None]
        self.missing = np.array([HEAVIEST_BRANCH if plan.missing is None else plan.missing for plan in plans])
        self.scores = np.zeros(len(plans))
        self.gains = np.zeros(len(plans))

    def decision(self) -> Decision:
        nodes = self.nodes
        wanted = np.zeros((len(nodes), len(self.schema.features)), bool)
        wanted[np.arange(len(nodes)), [self.schema.positions[split.feature] for split in self.splits]] = True
        search_features(nodes.rows, self._score_job, wanted & (nodes.summary.n_rows > 0)[:, None])
        if not self.builder.chooser.criterion.grows_with_rows:
            totals, layout = nodes.sample.outcomes.totals(nodes.summary)
            self.gains *= layout.weigh(totals)
        for node, plan in enumerate(self.plans):
            if plan.figures is not None:
                self.scores[node], self.gains[node] = plan.figures
        splits = PackedSplits.pack([(split, ()) for split in self.splits], self.schema)
        if self.builder.policies.missing.joins_search:
            splits = splits.with_primary("missing", self.missing)
        return Decision(splits, self.scores, self.gains)

    def _score_job(self, job: Job) -> list[BestSplits]:
        criterion = self.builder.policies.criterion
        segments = self.builder.policies.segments(self.nodes, job)
        facts = ColumnFacts.at(self.nodes, segments)
        own, alone = (
            LevelSearch(
                segments, facts, Scoring(partial(score_table, score), criterion.name, np.zeros(1)), SizeLimits()
            )
            for score in (criterion.function, criterion.score_alone or criterion.function)
        )
        for segment in own.counts.nonzero()[0].tolist():
            self._score(own, alone, segment)
        return []

    def _score(self, own: LevelSearch, alone: LevelSearch, segment: int) -> None:
        """Missing values that are to take a branch, and were given none, take the one where they score best."""
        node = own.segments.nodes[segment]
        group = own.group_of(np.array([segment]))
        (levels,) = group.levels
        values = own.levels.values(levels, own.segments.features[group.segments])
        self.splits[node] = self._as_the_recipe_has_it(self.splits[node], values)
        branches = np.full(len(levels), -1)  # categories that have no branch are scored as one more
        for branch, condition in enumerate(branch_conditions(self.splits[node], self.schema)):
            branches[condition.holds(values)] = branch
        options = [branches]
        if own.lacking[segment]:
            group = Group(group.segments, np.append(levels, levels[-1] + 1)[None])
            takers = [self.missing[node]] if self.missing[node] >= 0 else np.unique(branches.clip(min=0))[::-1]
            options = [np.append(branches, taker) for taker in takers]
        gains = [_score_division(own, group, option) for option in options]
        best = int(np.argmax(gains))
        self.gains[node] = gains[best]
        self.scores[node] = _score_division(alone, group, options[best])
        if own.lacking[segment]:
            self.missing[node] = options[best][-1]

    def _as_the_recipe_has_it(self, split: Split, values: FloatArray) -> Split:
        """Two neighbouring runs of ordered categories become a threshold, if the recipe cuts such columns."""
        feature = self.schema[split.feature]
        is_cut = feature.kind == "ordered" and isinstance(self.builder.policies.splitters[ORDERED], CutSplitter)
        if not is_cut or not isinstance(split, Subset) or len(split.groups) != 2:
            return split
        low, high = ([feature.codes[category] for category in group] for group in split.groups)
        if low + high != list(range(low[0], high[-1] + 1)) or not np.isin(values, low + high).all():
            return split
        below = values[values <= low[-1]].max(initial=low[0])
        above = values[values >= high[0]].min(initial=high[-1])
        halfway = (below + above) / 2
        return Threshold(split.feature, halfway if np.floor(halfway) == low[-1] else low[-1] + 0.5)


def _score_division(search: LevelSearch, group: Group, branches: IntArray) -> float:
    """The criterion sees no empty branch. A split that divides nothing scores 0."""
    filled, numbers = np.unique(branches, return_inverse=True)
    if len(filled) < 2:
        return 0.0
    candidates = search.as_given(group, Listed(numbers[None]))
    return search.score(candidates, np.ones_like(candidates.admitted)).item()
