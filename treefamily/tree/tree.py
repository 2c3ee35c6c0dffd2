"""A fitted tree. It is stored flat, so its depth never meets Python's recursion limit."""

from collections.abc import Iterator
from importlib import import_module
from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from .arrays import TIE, BoolArray, FloatArray, IntArray, Records, offsets, ranges, sum_by
from .cohort import Cohort
from .compiled import Cells
from .descent import LANES, blend, descend, make_steps
from .lazy import lazy
from .node import Node
from .packed import TEST, PackedSplits
from .routing import Fallback, Routes, arguments, fallback_shares
from .schema import Schema

#: The figures of one node. `gain` is what its split adds to a feature's importance. `origin` is the number that
#: the builder gave it, which pruning does not change, or -1 if a pruner made it.
NODE = np.dtype(
    [
        *[(name, np.intp) for name in ("n_rows", "origin")],
        *[(name, np.float64) for name in ("weight", "score", "gain")],
    ]
)


@attrs.frozen(eq=False, slots=False, repr=False)
class Tree:
    """A fitted tree. Read it from `root`, or visit every node with `walk()`.

    Nodes are numbered level by level, so the splits alone settle which node is whose child. Only what the API
    reference lists is public; the arrays serve the rest of the package, and may change.

    Attributes:
        schema: The columns and classes.
        n_roots: 1, except where several trees are handled as one, as a `vectorized` pruner gets them. Their roots are
            then the first nodes.
    """

    schema: Schema
    splits: PackedSplits
    figures: Records
    #: (nodes, classes) training weights, or (nodes, 3): weight, mean and sum of squared deviations.
    statistics: FloatArray
    #: (nodes, classes) probabilities, or (nodes, 1) predictions.
    values: FloatArray
    fallback: Fallback
    #: `loss[true][predicted]`, or None if all errors cost the same.
    loss: FloatArray | None = None
    #: What the priors make a unit of each class's weight count for, or None if there are no priors. With several
    #: roots, it has a row for each.
    class_scale: FloatArray | None = None
    n_roots: int = 1

    @property
    def root(self) -> Node:
        return self.node(0)

    @property
    def n_nodes(self) -> int:
        return len(self.figures)

    @property
    def n_leaves(self) -> int:
        return int(self.is_leaf.sum())

    @property
    def depth(self) -> int:
        """The number of tests on the longest path."""
        return len(self.levels) - 1

    def node(self, id: int) -> Node:
        """The node with this number."""
        if id not in self._nodes:
            if not 0 <= id < self.n_nodes:
                raise IndexError(f"there is no node {id}: this tree has the nodes 0 to {self.n_nodes - 1}")
            self._nodes[id] = self._make_node(int(id))
        return self._nodes[id]

    def walk(self) -> Iterator[Node]:
        """Every node, each followed by all that lie below it."""
        pending = [self.root]
        while pending:
            node = pending.pop()
            yield node
            pending.extend(reversed(node.children))

    @lazy
    def _nodes(self) -> dict[int, Node]:
        return {}

    def _make_node(self, id: int) -> Node:
        split, surrogates = self.splits.unpack(id, self.schema)
        n_rows, _, weight, score, _ = self.figures[id].item()
        classes = self.schema.classes is not None
        return Node(
            id=id,
            depth=int(self.depths[id]),
            split=split,
            surrogates=surrogates,
            weight=weight,
            n_rows=n_rows,
            counts=tuple(self.statistics[id].tolist()) if classes else None,
            probabilities=tuple(self.values[id].tolist()) if classes else None,
            prediction=self.predictions.item(id),
            risk=float(self.risks[id]),
            score=None if split is None else score,
            share=float(self.shares[id]),
            tree=self,
        )

    # Shape

    @lazy
    def is_leaf(self) -> BoolArray:
        return self.splits.count == 0

    @lazy
    def families(self) -> IntArray:
        """The children of node `i` are `families[i]:families[i + 1]`."""
        return offsets(self.splits.primary("n_branches")) + self.n_roots

    @lazy
    def parents(self) -> IntArray:
        """The parent of each node; -1 for a root."""
        return np.arange(-1, self.n_nodes).repeat(np.diff(self.families, prepend=0))

    @lazy
    def levels(self) -> list[slice]:
        """The nodes at each depth."""
        levels = [slice(0, self.n_roots)]
        while (stop := levels[-1].stop) < self.n_nodes:
            levels.append(slice(stop, int(self.families[stop])))
        return levels

    @lazy
    def depths(self) -> IntArray:
        return np.arange(len(self.levels)).repeat([level.stop - level.start for level in self.levels])

    @lazy
    def roots(self) -> IntArray:
        """The root above each node."""
        roots = np.zeros(self.n_nodes, np.intp)
        if self.n_roots > 1:
            roots[: self.n_roots] = np.arange(self.n_roots)
            for level in self.levels[1:]:
                roots[level] = roots[self.parents[level]]
        return roots

    @property
    def leaves_by_root(self) -> IntArray:
        return np.bincount(self.roots[self.is_leaf], minlength=self.n_roots)

    @property
    def depth_by_root(self) -> IntArray:
        depths = np.zeros(self.n_roots, np.intp)
        np.maximum.at(depths, self.roots, self.depths)
        return depths

    def nodes_by_root(self) -> list[IntArray]:
        """For each root, the nodes of its tree in their order."""
        order = self.roots.argsort(kind="stable")
        return [order[start:stop] for start, stop in pairwise(offsets(np.bincount(self.roots)).tolist())]

    def separate(self) -> list["Tree"]:
        """A tree of its own for each root."""
        if self.n_roots == 1:
            return [self]
        trees = []
        for root, nodes in enumerate(self.nodes_by_root()):
            scale = None if self.class_scale is None else self.class_scale[root]
            trees.append(Tree(self.schema, *self._arrays_of(nodes), self.fallback, self.loss, scale))
        return trees

    def _arrays_of(self, nodes: IntArray) -> tuple[PackedSplits, Records, FloatArray, FloatArray]:
        splits = self.splits.take(nodes).compact()
        return splits, self.figures.take(nodes), self.statistics.take(nodes, axis=0), self.values.take(nodes, axis=0)

    def sum_children(self, amounts: FloatArray, level: slice) -> FloatArray:
        """For each node of `level`, the sum of `amounts` over its children."""
        children = slice(self.families[level.start], self.families[level.stop])
        return sum_by(self.parents[children] - level.start, amounts[children], level.stop - level.start)

    def cut(self, nodes: BoolArray) -> "Tree":
        """A copy in which the nodes marked True are leaves."""
        splits = attrs.evolve(self.splits, count=np.where(nodes, 0, self.splits.count))
        return attrs.evolve(self, splits=splits).renumbered(self.families[:-1])

    def renumbered(self, first_children: IntArray) -> "Tree":
        """Put in order a tree whose children start at `first_children`, dropping what the root does not reach."""
        n_children = self.splits.primary("n_branches")
        levels = [np.arange(self.n_roots)]
        while len(level := levels[-1]):
            levels.append(ranges(first_children[level], n_children[level]))
        arrays = self._arrays_of(np.concatenate(levels))
        return Tree(self.schema, *arrays, self.fallback, self.loss, self.class_scale, self.n_roots)

    def with_values(self, values: FloatArray) -> "Tree":
        """The same tree with other answers. What is known of its shape is kept."""
        tree = attrs.evolve(self, values=values)
        shape = ("is_leaf", "families", "parents", "levels", "depths", "roots")
        vars(tree).update({name: known for name, known in vars(self).items() if name in shape})
        return tree

    def with_costs(self, loss: FloatArray | None, class_scale: FloatArray) -> "Tree":
        """The same tree with the same predictions, whose errors cost other amounts."""
        tree = attrs.evolve(self, loss=loss, class_scale=class_scale)
        vars(tree)["chosen_classes"] = self.chosen_classes
        return tree

    def with_classes(self, classes: np.ndarray | None) -> "Tree":
        """The same tree with more classes, which have no weight and are never predicted."""
        if classes is None or self.schema.classes is None or len(classes) == len(self.schema.classes):
            return self
        positions = {label: position for position, label in enumerate(classes.tolist())}
        own = [positions[label] for label in self.schema.classes.tolist()]

        def widened(array: FloatArray, filling: float) -> FloatArray:
            wide = np.full((*array.shape[:-1], len(classes)), filling)
            wide[..., own] = array
            return wide

        loss = self.loss
        if loss is not None:
            loss = widened(widened(loss, loss.max()).T, loss.max()).T * (1 - np.eye(len(classes)))
        scale = None if self.class_scale is None else widened(self.class_scale, 1.0)
        arrays = widened(self.statistics, 0.0), widened(self.values, 0.0), self.fallback, loss, scale, self.n_roots
        return Tree(attrs.evolve(self.schema, classes=classes), self.splits, self.figures, *arrays)

    # Prediction

    @lazy
    def shares(self) -> FloatArray:
        """For each node, the part that it gets of a row that no test of its parent places."""
        return fallback_shares(self.figures["weight"].copy(), self.families, self.splits, self.fallback)

    @lazy
    def predictions(self) -> np.ndarray:
        """The class or number that each node predicts."""
        return self.decide(self.values)

    def choose_classes(self, probabilities: FloatArray) -> IntArray:
        """For each row of probabilities, the position of the first class with the least expected loss."""
        merit = probabilities if self.loss is None else -(probabilities @ self.loss) / self.loss.max()
        return (merit >= merit.max(axis=1, keepdims=True) - TIE).argmax(axis=1)

    def decide(self, answers: FloatArray) -> np.ndarray:
        """Turn rows like those of `values` into classes or numbers."""
        classes = self.schema.classes
        return answers[:, 0] if classes is None else classes[self.choose_classes(answers)]

    def predict(self, X: Any) -> np.ndarray:
        """The class or the number for each row of a table, as the estimator's `predict` gives it."""
        return self.predict_encoded(import_module("treefamily.data.features").encode_rows(X, self))

    def predict_encoded(self, rows: FloatArray, roots: IntArray | None = None) -> np.ndarray:
        """The class or number for each encoded row. With several `roots`, say at which each row starts."""
        cells = Cells.of(rows)
        ends = self._descend(cells, len(rows), roots)
        return self.predictions[ends] if (ends >= 0).all() else self.decide(self._blend(cells, ends))

    def answer(self, rows: FloatArray, roots: IntArray | None = None) -> tuple[IntArray, FloatArray]:
        """For each encoded row, the node where it stops (or most of it, if it is divided), and its blended value."""
        cells = Cells.of(rows)
        ends = self._descend(cells, len(rows), roots)
        return ends, self._blend(cells, ends)

    def _descend(self, cells: Cells, n_rows: int, roots: IntArray | None) -> IntArray:
        ends = np.zeros(n_rows, np.intp) if roots is None else roots.astype(np.intp)
        descend(cells, self._steps, arguments(self.splits), np.empty(LANES, np.intp), ends)
        return ends

    def _blend(self, cells: Cells, ends: IntArray) -> FloatArray:
        answers = self.values.take(ends, axis=0, mode="clip")
        if (ends < 0).any():
            stack = np.empty(self.n_nodes, np.intp), np.empty(self.n_nodes)
            blend(cells, arguments(self.splits), (self.families, self.shares, self.values), stack, ends, answers)
        return answers

    @lazy
    def _steps(self) -> Records:
        return make_steps(self.splits, self.families)

    def visits(self, rows: FloatArray, cohort: Cohort | None = None) -> Iterator[tuple[IntArray, IntArray, FloatArray]]:
        """Level by level, which encoded rows pass through which nodes, and with what weight.

        `cohort` holds the rows that start at each root. By default all start at the first, with a weight of 1.
        """
        cells = Cells.of(rows)
        cohort = Cohort.at_root(np.ones(len(rows))) if cohort is None else cohort
        nodes = np.arange(len(cohort))
        while len(cohort.rows):
            yield cohort.rows, nodes.repeat(cohort.sizes), cohort.weights
            routes = Routes.find(cells, cohort, self.splits.take(nodes))
            nodes = ranges(self.families[nodes], routes.n_children)
            cohort, _ = routes.with_fallback(self.fallback, self.schema, self.figures["weight"][nodes]).cohort()
            visited = cohort.sizes.nonzero()[0]
            cohort = cohort.take(visited)
            nodes = nodes[visited]

    # Risks

    @lazy
    def risks(self) -> FloatArray:
        """What each node's prediction costs on its training rows."""
        return self.risks_under(np.arange(self.n_nodes))

    def risks_under(self, nodes: IntArray) -> FloatArray:
        """What each node's training rows would cost if the matching one of `nodes` answered for them."""
        if self.schema.classes is None:
            weights, means, deviations = self.statistics.T
            return deviations + weights * (means - self.values[nodes, 0]) ** 2
        counts = self.statistics
        if self.class_scale is not None:
            counts = counts * np.atleast_2d(self.class_scale)[self.roots]
        predicted = self.chosen_classes[nodes]
        costs = np.arange(counts.shape[1]) != predicted[:, None] if self.loss is None else self.loss.T[predicted]
        return (counts * costs).sum(axis=1)

    @lazy
    def chosen_classes(self) -> IntArray:
        return self.choose_classes(self.values)

    # Python's protocols

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Tree):
            return NotImplemented
        return (
            (self._tested_schema(), self.fallback) == (other._tested_schema(), other.fallback)
            and np.array_equal(np.asarray(self.loss), np.asarray(other.loss))
            and list(self.walk()) == list(other.walk())
        )

    def __getstate__(self) -> dict[str, Any]:
        return attrs.asdict(self, recurse=False) | {"schema": self._tested_schema()}

    def _tested_schema(self) -> Schema:
        """The schema without the categories of columns that no test reads, which may be people's names."""
        return self.schema.with_categories_of(set(self.splits.compact().tests["feature"].tolist()))

    def __setstate__(self, state: dict[str, Any]) -> None:
        # The arrays may arrive as read-only maps of a file, for which every kernel would be compiled anew.
        first, count, stored, levels = map(np.array, attrs.astuple(state["splits"], recurse=False))
        tests = np.zeros(len(stored), TEST)  # the fields that an earlier release lacks stay 0
        for field in stored.dtype.names or ():
            tests[field] = stored[field]
        self.__dict__.update(
            {"n_roots": 1} | state, splits=PackedSplits(first, count, tests, levels), values=np.array(state["values"])
        )

    def __repr__(self) -> str:
        return f"<Tree of {self.n_nodes} nodes, {self.n_leaves} leaves and depth {self.depth}>"

    # Printing reaches down to `export`, as `predict` does to `data`, and only when asked.

    def __str__(self) -> str:
        return str(import_module("treefamily.export.text").to_text(self))

    def _repr_svg_(self) -> str:
        return str(import_module("treefamily.export.pictures.svg").to_svg(self))
