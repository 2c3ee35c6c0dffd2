"""The importance of each feature, in its two parts."""

import attrs
import numpy as np
import pandas as pd

from ..tree.arrays import FloatArray, shares, sum_by
from ..tree.tree import Tree


def importances(tree: Tree) -> FloatArray:
    """For each feature, the weighted gain of its splits, and a part of that wherever it is a surrogate."""
    splits = tree.splits.compact()
    tests = splits.tests
    credit = tests["adjusted"]
    credit[splits.first[~tree.is_leaf]] = 1.0
    gains = np.nan_to_num(tree.figures["gain"], posinf=0).clip(min=0).repeat(tree.splits.count)
    return sum_by(tests["feature"], gains * credit, len(tree.schema.features))


def importance_table(tree: Tree) -> pd.DataFrame:
    without_surrogates = attrs.evolve(tree, splits=attrs.evolve(tree.splits, count=tree.splits.count.clip(max=1)))
    own = importances(without_surrogates)
    total = importances(tree)
    scale = total.sum() or 1.0
    table = pd.DataFrame(
        {
            "total": shares(total),
            "own_splits": own / scale,
            "as_surrogate": (total - own).clip(min=0) / scale,
            "splits_only": shares(own),
        },
        index=pd.Index(list(tree.schema.positions), name="feature", tupleize_cols=False),
    )
    return table.sort_values("total", ascending=False, kind="stable")
