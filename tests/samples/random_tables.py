"""Seeded random tables with every kind of column, both as a DataFrame and as plain rows."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd


class Row(NamedTuple):
    x: dict  # None stands for a missing value
    y: Any
    weight: float
    part: float = 1.0  # of its row, once `Fractional` has divided it


@dataclass
class Table:
    X: pd.DataFrame
    y: np.ndarray
    weights: np.ndarray

    @property
    def args(self):
        """The arguments of `fit`."""
        return self.X, self.y, self.weights

    @property
    def rows(self):
        return list(map(Row, records(self.X), self.y.tolist(), self.weights.tolist()))

    @property
    def classes(self):
        return sorted(set(self.y.tolist()))

    @property
    def categories(self):
        """For each column its declared categories, or None if it is numeric."""
        return {name: list(c.cat.categories) if c.dtype == "category" else None for name, c in self.X.items()}

    @property
    def ordered(self):
        return {name for name, column in self.X.items() if column.dtype == "category" and column.cat.ordered}


def records(X):
    return [{name: None if pd.isna(cell) else cell for name, cell in row.items()} for row in X.to_dict("records")]


def random_table(seed, n_rows=60, n_classes=3, missing=0.15, weights="real"):
    """Related columns with tied values and rare categories, and a noisy target: a number if `n_classes` is 0."""
    rng = np.random.default_rng(seed)
    common, second = rng.normal(size=(2, n_rows))

    def noisy(signal):
        return signal + rng.normal(size=n_rows) * rng.uniform(0.3, 1.5)

    def categories(signal, names, ordered=False):
        codes = np.digitize(noisy(signal), np.sort(rng.normal(size=len(names) - 1)))
        return pd.Categorical.from_codes(codes if ordered else rng.permutation(len(names))[codes], names, ordered)

    X = pd.DataFrame(
        {
            "fine": noisy(common).round(2),
            "colour": categories(common, ["red", "green", "blue", "grey", "pink"]),
            "coarse": (noisy(second) * 2).round() / 4 + 0.125,
            "size": categories(common + second, ["xs", "s", "m", "l", "xl", "xxl"], ordered=True),
            "shape": categories(second, ["round", "flat", "long"]),
            "flag": categories(second - common, ["yes", "no"]),
        }
    )
    X = X.mask(rng.random(X.shape) < missing * rng.uniform(0, 2, X.shape[1]))
    y = noisy(common + second * np.sign(common))
    if n_classes:
        y = rng.permutation(n_classes)[np.digitize(y, np.quantile(y, np.sort(rng.uniform(0.2, 0.8, n_classes - 1))))]
    drawn = {"unit": np.ones(n_rows), "whole": rng.integers(1, 4, n_rows) * 1.0, "real": rng.uniform(0.2, 3, n_rows)}
    return Table(X[rng.permutation(X.columns)], y, drawn[weights])


def varied_table(seed, n_classes=None):
    """A table whose size, classes, missing values and kind of weights all turn on the seed."""
    rng = np.random.default_rng([seed, 1])
    n_classes = int(rng.integers(2, 5)) if n_classes is None else n_classes
    weights = ["unit", "whole", "real"][seed % 3]
    return random_table(seed, int(rng.integers(20, 120)), n_classes, rng.choice([0, 0.1, 0.25]), weights)


def outline(model):
    """A model's tests, and its weights and answers to a precision that the order of summing does not reach."""
    return [
        (node.depth, node.split, *(float(f"{n * np.pi:.7g}") for n in node.counts or (node.weight, node.prediction)))
        for node in model.tree_.walk()
    ]


def awkward_table(seed, n_classes):
    """Heavy ties, a constant, heavy tails, infinities, a mirrored copy and sorted rows; for some seeds pure noise."""
    rng, n_rows = np.random.default_rng(seed), 2500
    X = pd.DataFrame(
        {
            "smooth": np.sort(rng.normal(size=n_rows)),
            "tied": rng.integers(0, 4, n_rows) * 0.1,
            "constant": 1.0,
            "tails": rng.standard_cauchy(n_rows) ** 3,
            "mostly zero": rng.normal(size=n_rows) * (rng.random(n_rows) < 0.2),
            "rounded": rng.normal(size=n_rows).round(2),
            "infinite": rng.choice([-np.inf, 0, 1, np.inf], n_rows),
            "many": pd.Categorical(rng.integers(0, 300 if seed % 5 == 0 else 6, n_rows)),
        }
    ).assign(mirrored=lambda X: -X["smooth"])
    signal = np.sin(2 * X["smooth"]) + 3 * X["tied"] * np.sign(X["tails"]) + X["mostly zero"] + X["rounded"] ** 2 / 2
    y = (signal * (seed % 4 > 0) + rng.standard_t(2, n_rows) * 0.3).to_numpy()
    if n_classes:
        y = np.digitize(y, np.quantile(y, np.sort(rng.uniform(0.002, 0.998, n_classes - 1))))
    if seed % 2:
        X = X.mask(rng.random(X.shape) < rng.choice([0, 0.001, 0.2], X.shape[1]))
    return X, y, [None, rng.integers(1, 4, n_rows), rng.lognormal(0, 1.5, n_rows)][seed % 3]
