"""The sequence of subtrees that minimise risk plus a price for each leaf."""

import attrs
import numpy as np
import pandas as pd

from ...tree.arrays import TIE, FloatArray, IntArray
from ...tree.tree import Tree
from .links import weakest_links
from .savings import training_savings

#: The columns of a cp table. Making a DataFrame of them takes longer than pruning a small tree, so that is done last.
CpColumns = dict[str, np.ndarray]


def sum_above(prices: FloatArray, amounts: FloatArray | IntArray, limits: FloatArray) -> np.ndarray:
    """For each limit, the sum of `amounts` over the nodes whose price exceeds it."""
    order = np.argsort(-prices, kind="stable")
    totals = np.concatenate([np.zeros_like(amounts[:1]), amounts[order].cumsum(axis=0)])
    return totals[np.searchsorted(-prices[order], -limits * (1 + TIE))]


@attrs.frozen(eq=False)
class PruningPath:
    """A tree with the complexity of each node: its weakest-link price as a share of the root's risk."""

    tree: Tree
    savings: FloatArray
    complexities: FloatArray

    @classmethod
    def of(cls, tree: Tree, credit_unrouted: bool) -> "PruningPath":
        savings = training_savings(tree, credit_unrouted)
        root_risks = tree.risks[tree.roots]
        scale = np.where(root_risks > 0, root_risks, 1.0)
        return cls(tree, savings / scale, weakest_links(tree, savings) / scale)

    def separate(self) -> list["PruningPath"]:
        """A path for each root of the tree."""
        parts = zip(self.tree.separate(), self.tree.nodes_by_root(), strict=True)
        return [PruningPath(tree, self.savings[nodes], self.complexities[nodes]) for tree, nodes in parts]

    def prune(self, cp: float | FloatArray) -> Tree:
        """`cp` may have a value for each node."""
        return self.tree.cut(self.complexities <= cp * (1 + TIE))

    def table(self, cp: float) -> pd.DataFrame:
        """A row for each subtree from the root alone down to the one pruned at `cp`."""
        return pd.DataFrame(self.columns(cp))

    def columns(self, cp: float) -> CpColumns:
        steps = np.sort(self.complexities[self.complexities > cp * (1 + TIE)])[::-1]
        steps = steps[np.diff(steps, prepend=np.inf) < -TIE * steps]
        cps = np.append(steps, cp if len(steps) or self.tree.n_nodes == 1 else self.complexities[0])
        n_children = np.diff(self.tree.families)
        return {
            "cp": cps,
            "n_splits": sum_above(self.complexities, n_children.clip(max=1), cps),
            "n_leaves": 1 + sum_above(self.complexities, n_children - 1, cps),
            "rel_error": (1 - sum_above(self.complexities, self.savings, cps)).clip(min=0),
        }
