"""Cost-complexity pruning, at a given price or at one chosen by cross-validation."""

from typing import Any, Literal

import attrs
import numpy as np
import pandas as pd

from ...data.dataset import Dataset
from ...recipe import Training
from ...tree.arrays import TIE, IntArray
from ...tree.tree import Tree
from ...views.claims import Claims
from ..settings import check_number, flag
from .complexity import CpColumns, PruningPath
from .cross_validation import cross_validate
from .folds import for_each_row, random_places, tuple_if_sequence
from .working import explain_links

DEFAULT_FOLDS = 10


def check_cp(cp: Any) -> None:
    if isinstance(cp, str) and cp != "cv":
        raise ValueError(f'cp must be a number or "cv", got {cp!r}.')
    if not isinstance(cp, str):
        check_number("cp", cp, 0)


@attrs.frozen
class CostComplexity:
    """Keep the smallest subtree that minimises `risk / root's risk + cp × leaves` (Breiman et al., 1984).

    The risk is the cost of the training errors, not the impurity, so this works with any criterion.

    Attributes:
        cp: The price of a leaf. `"cv"` takes the smallest tree whose cross-validated error is within one standard
            error of the least.
        folds: The number of folds, or a fold label for each row. With a numeric `cp`, giving it adds the columns
            `xerror` and `xstd` to `cp_table_`. `"cv"` uses 10 unless told otherwise.
        random_state: The seed for dealing the rows into folds. None takes the estimator's.
        credit_unrouted: Count only the rows that reach a leaf in a subtree's risk, as rpart does. Leave it False if
            many rows stay at inner nodes, as they do under `NodeAnswers`.
    """

    cp: float | Literal["cv"] = 0.01
    folds: int | tuple[Any, ...] | None = attrs.field(default=None, converter=tuple_if_sequence, kw_only=True)
    random_state: Any = attrs.field(default=0, kw_only=True)
    credit_unrouted: bool = attrs.field(default=False, validator=flag, kw_only=True)

    def __attrs_post_init__(self) -> None:
        check_cp(self.cp)
        if not isinstance(self.folds, tuple | None):
            check_number("folds", self.folds, 2, whole=True)

    @property
    def claims(self) -> Claims:
        """Cross-validation needs the rows, and its standard error falls with their number."""
        validates = self._validates
        return Claims(vectorized=True, tree_seeded=True, counts_weight=validates, reads_rows=validates)

    @property
    def _validates(self) -> bool:
        return self.cp == "cv" or self.folds is not None

    def __call__(self, tree: Tree, training: Training) -> Tree:
        path = PruningPath.of(tree, self.credit_unrouted)
        paths = path.separate()
        cps = np.full(tree.n_roots, 0.0 if self.cp == "cv" else self.cp, np.float64)
        tables = [own.columns(cp) for own, cp in zip(paths, cps, strict=True)]
        if self._validates:
            sample = training.sample
            # A root without errors needs no folds, and may have too few rows for them.
            validated = tree.risks[: tree.n_roots].nonzero()[0].tolist()
            folds = {root: self._folds(sample.table_of(root), int(sample.seeds[root])) for root in validated}
            tables = cross_validate(tree, tables, folds, training, self.credit_unrouted)
        if self.cp == "cv":
            cps = np.array(list(map(one_standard_error, tables)))
        for report, own, table, cp in zip(training.reports, paths, tables, cps.tolist(), strict=True):
            report.update({"pruning_path": own, "cp_table": pd.DataFrame(table), "cp": cp})
        if training.steps is not None:
            explain_links(path, cps[tree.roots], training)
        return path.prune(cps[tree.roots])

    def _folds(self, data: Dataset, tree_seed: int) -> IntArray:
        if isinstance(self.folds, tuple):
            labels, folds = np.unique(for_each_row("folds", self.folds, data), return_inverse=True)
            if len(labels) < 2:
                raise ValueError("folds must name at least two folds, but all rows are in one.")
            return folds
        folds = random_places(data, self.random_state, tree_seed) % (self.folds or DEFAULT_FOLDS)
        if not folds.any():
            raise ValueError("groups must name at least two groups to cross-validate cp, but all rows are in one.")
        return folds


def one_standard_error(table: CpColumns) -> float:
    """The cp of the smallest tree whose error is within one standard error of the least."""
    errors = table["xerror"]
    best = (errors <= errors.min() * (1 + TIE)).argmax()
    return float(table["cp"][(errors <= (errors[best] + table["xstd"][best]) * (1 + TIE)).argmax()])
