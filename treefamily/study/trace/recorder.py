"""Copying down what the builder decides, in arrays, so that a large tree costs little until it is read."""

import warnings
from collections.abc import Iterator, Sequence
from typing import Any

import attrs
import numpy as np

from ...builder import Observer
from ...engine.assembly import finish_thresholds
from ...engine.nodes import NodeBatch
from ...engine.sample import Sample
from ...engine.search.choice import Choice
from ...fitting import fit_trees
from ...policies.criteria.working import Measurements, decrease_of
from ...recipe import Recipe, Training
from ...tree.arrays import TIE, BoolArray, FloatArray, IntArray
from ...tree.packed import PackedSplits
from ...tree.pickling import added_fields
from ...tree.tree import Tree
from ...views.claims import Claims, name_of
from ...views.table import GivenSides, SplitTable

#: While a pruner runs, the bits of a node's origin from this one up say which of its trees the node is from.
TREE_BIT = 40


@added_fields(covers_unsearched=False, first_scores=None)
@attrs.frozen(eq=False)
class Search:
    """One search of a batch of nodes. The arrays are (nodes, features) unless they say otherwise.

    Attributes:
        scores: The final scores; NaN where a feature offered no split.
        first_scores: The criterion's own, before any penalty and second stage. An old pickle has None.
        winners: (nodes,) the winning feature, or -1.
        level: Whether a score is as good as the winner's.
        n_values: How many values a feature has at the node: 0, 1, or 2 for more. It is -1 if it was not searched.
        places: (nodes, features, 3) which of `tables` holds a split, its place there, and its place in `splits`.
            They are -1 where there is none.
    """

    scores: FloatArray
    winners: IntArray
    level: BoolArray
    ruled_out: dict[str, BoolArray]
    working: dict[str, FloatArray]
    n_cuts: IntArray
    n_values: IntArray
    places: IntArray
    tables: list[Measurements]
    splits: PackedSplits
    covers_unsearched: bool
    first_scores: FloatArray | None

    @classmethod
    def of(cls, choice: Choice, criterion: object) -> "Search":
        details = choice.details
        ranking = choice.ranking
        offered = choice.first_scores > -np.inf
        scores = np.where(offered, ranking.scores, np.nan)
        with np.errstate(invalid="ignore"):  # an infinite score
            level = scores >= (choice.scores - choice.slack - TIE * np.abs(choice.scores))[:, None]
        places = np.full((*scores.shape, 3), -1)
        tables: list[Measurements] = []
        for nodes, features, table in choice.found.tables:
            places[nodes, features, 0] = len(tables)
            places[nodes, features, 1] = np.arange(len(table))
            sides = GivenSides({name: _copy(side, GivenSides()) for name, side in table.side.items()})
            tables.append(Measurements(_copy(table, sides), decrease_of(criterion)))
        places[offered, 2] = np.arange(offered.sum())
        places[~offered] = -1
        splits = choice.found.at(*offered.nonzero())
        return cls(
            scores=scores,
            winners=choice.features.copy(),
            level=level | (scores == choice.scores[:, None]),
            ruled_out={name: np.broadcast_to(mask, scores.shape).copy() for name, mask in ranking.ruled_out.items()},
            working={name: np.broadcast_to(value, scores.shape).copy() for name, value in ranking.working.items()},
            n_cuts=details.n_cuts.copy(),
            n_values=np.where(choice.searched is None or choice.searched, details.n_values.clip(max=2), -1),
            places=places,
            tables=tables,
            splits=finish_thresholds(splits, np.zeros(offered.sum(), np.intp), choice.nodes.sample),
            covers_unsearched=ranking.covers_unsearched,
            first_scores=choice.first_scores,
        )


def _copy(table: SplitTable, source: GivenSides) -> SplitTable:
    return attrs.evolve(table.take(np.arange(len(table))), source=source)


class Recorder(Observer):
    """An observer of one tree's growth and pruning. Nodes go by their origins: the numbers that the builder gave them.

    Attributes:
        places_missing: Whether rows without a value took a branch in each candidate.
        wholes: For each node, its batch as a table of one branch, and its place in that.
        rules: For each node that a stopping rule made a leaf, the position of the rule.
        searches: For each node that was searched, the search and its place in it.
        trees: The tree as grown, and after each pruner.
        pruning_steps: For each pruner, what it said of each node that it judged: the origin, a sentence and figures.
        regrower: The position of the last pruner that had the tree grown again on some of the rows, if any did.
    """

    def __init__(self, recipe: Recipe) -> None:
        self.recipe = recipe
        self.places_missing = recipe.missing.joins_search
        self.wholes: dict[int, tuple[Measurements, int]] = {}
        self.rules: dict[int, int] = {}
        self.searches: dict[int, tuple[Search, int]] = {}
        self.trees: list[Tree] = []
        self.pruning_steps: list[list[tuple[int, str, dict[str, float]]]] = []
        self.regrower: int | None = None

    @property
    def watched_recipe(self) -> Recipe:
        pruners = [WatchedPruner(self, pruner, position) for position, pruner in enumerate(self.recipe.pruning)]
        return attrs.evolve(self.recipe, pruning=pruners)

    def started(self) -> None:
        self.wholes.clear()
        self.rules.clear()
        self.searches.clear()

    def stopped(self, nodes: NodeBatch, rules: IntArray) -> None:
        origins = nodes.ids.tolist()
        if origins[0] not in self.wholes:
            sums, layout = nodes.sample.outcomes.totals(nodes.summary)
            table = SplitTable.with_layout(sums[:, None], None, layout)
            measured = Measurements(table, decrease_of(self.recipe.criterion))
            self.wholes.update({origin: (measured, place) for place, origin in enumerate(origins)})
        self.rules.update(zip(nodes.ids[rules >= 0].tolist(), rules[rules >= 0].tolist(), strict=True))

    def chose(self, choice: Choice) -> None:
        nodes = choice.nodes
        search = Search.of(choice, self.recipe.criterion)
        self.searches.update({origin: (search, place) for place, origin in enumerate(nodes.ids.tolist())})

    def finish(self, tree: Tree) -> "Recorder":
        self.trees = self.trees or [tree]
        return self

    def __getstate__(self) -> dict[str, Any]:
        """A pickled tree drops the categories of the columns that it does not test, but a trace shows them all."""
        return vars(self) | {"schemas": [tree.schema for tree in self.trees]}

    def __setstate__(self, state: dict[str, Any]) -> None:
        schemas = state.pop("schemas", None)
        vars(self).update(state)
        if schemas is not None:
            self.trees = [attrs.evolve(tree, schema=own) for tree, own in zip(self.trees, schemas, strict=True)]


class WatchedPruner:
    """Runs a pruner and records its result. If that comes from a tree that it regrew, so does the whole record."""

    def __init__(self, record: Recorder, pruner: Any, position: int) -> None:
        self._position = position
        self._record = record
        self._pruner = pruner

    @property
    def claims(self) -> Claims:
        return Claims.of(self._pruner)

    def __repr__(self) -> str:
        return repr(self._pruner)

    def __call__(self, tree: Tree, training: Training) -> Tree:
        record = self._record.finish(tree)
        position = self._position
        if len(record.trees) > position + 1:  # a later pruner is growing the trees of its folds
            return self._pruner(tree, training)
        sources = [record]
        steps: list[tuple[int, str, dict[str, float]]] = []

        def regrow_many(subsets: Sequence[IntArray]) -> Iterator[tuple[IntArray, Tree]]:
            """Only a tree that is grown by itself can become the pruner's result, so only such a one is recorded."""
            if len(subsets) > 1:
                return training.regrow_many(subsets)
            recipe = attrs.evolve(record.recipe, pruning=record.recipe.pruning[:position])
            sources.append(_record_fit(recipe, training.sample, subsets[0]))
            regrown = sources[-1].trees[-1].with_classes(tree.schema.classes)
            return iter([(np.zeros(1, np.intp), _marked(regrown, len(sources)))])

        pruned = self._pruner(_marked(tree, 1), attrs.evolve(training, regrow_many=regrow_many, steps=steps))
        if not isinstance(pruned, Tree):
            return pruned
        mark = int(pruned.figures["origin"].max()) >> TREE_BIT
        if mark < 1:
            warnings.warn(
                f"trace cannot follow the pruner {name_of(self._pruner)}: its tree comes neither from the one that it "
                "was given nor from training.regrow. The trace shows the tree before it, which is not the model's.",
                stacklevel=2,
            )
            pruned = attrs.evolve(pruned, figures=pruned.figures.copy())
            pruned.figures["origin"] = -1
        if mark > 1:
            vars(record).update(vars(sources[mark - 1]), recipe=record.recipe, regrower=position)
        record.trees.append(_marked(pruned, 0))
        record.pruning_steps.append([(origin % 2**TREE_BIT, said, figures) for origin, said, figures in steps])
        return record.trees[-1]


def _record_fit(recipe: Recipe, sample: Sample, members: IntArray) -> Recorder:
    record = Recorder(recipe)
    root = sample.root(np.asarray(members))
    (fitted,) = fit_trees(record.watched_recipe.read(), sample.data, [root], sample.workers, record)
    return record.finish(fitted.tree)


def _marked(tree: Tree, mark: int) -> Tree:
    figures = tree.figures.copy()
    origins = tree.figures["origin"]
    figures["origin"] = np.where(origins < 0, origins, origins % 2**TREE_BIT + (mark << TREE_BIT))
    return attrs.evolve(tree, figures=figures)
