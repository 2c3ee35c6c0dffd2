"""Time whole studies, each against what it replaces, by the clock and in one run.

Usage: python benchmarks/studies.py --data FOLDER

FOLDER holds each table as NAME.csv beside a NAME.schema.json, as for accuracy.py. All classification tables are used.
"""

import argparse
import json
import warnings
from pathlib import Path

import numpy as np
from accuracy import read
from peers import timed
from sklearn.model_selection import GridSearchCV, RepeatedStratifiedKFold, cross_val_score
from sklearn.tree import DecisionTreeClassifier
from tables import coded

import treefamily as tf

CRITERIA = ["gini", "information_gain", "gain_ratio", "twoing", "chi_square"]
SIX_SIZES = [2, 4, 8, 16, 32, 64]
EIGHT_SIZES = [2, 3, 4, 6, 8, 16, 32, 64]
GRID = {"criterion__q": [0.5, 1.5, 2, 3]}


def classification_tables(folder):
    schemas = sorted(folder.glob("*.schema.json"))
    names = [
        path.name.removesuffix(".schema.json")
        for path in schemas
        if json.loads(path.read_text(encoding="utf-8"))["task"] == "classification"
    ]
    return {name: read(folder, name) for name in names}


def show(title, ours, peer, theirs, aim, rounds):
    """The two take turns, so that a busy moment slows them alike. The least time of each counts."""
    own, other = np.min([(timed(ours)[0], timed(theirs)[0]) for _ in range(rounds)], axis=0)
    print(f"| {title} | {own:.2f} s | {peer} | {other:.2f} s | {other / own:.2f} | {aim} |", flush=True)


def time_whole_study(tables):
    arrays = [(coded(X), y.to_numpy()) for X, y in tables.values()]

    def ours():
        study = tf.compare_datasets(tables, CRITERIA, model=tf.CARTClassifier(), cv=10, repeats=10, leaves=SIX_SIZES)
        return [study.at(size) for size in SIX_SIZES]

    def theirs():
        for X, y in arrays:
            n_folds = min(10, np.bincount(y).max())  # as in compare
            folds = RepeatedStratifiedKFold(n_splits=n_folds, n_repeats=10, random_state=0)
            for _ in CRITERIA:
                cross_val_score(DecisionTreeClassifier(), X, y, cv=folds)

    title = f"{len(CRITERIA)} criteria on {len(tables)} tables, 10 × 10 folds, six sizes"
    show(title, ours, "`cross_val_score` of as many trees", theirs, 1, rounds=1)


def time_sizes(name, X, y):
    def compare(**sizes):
        return tf.compare(X, y, ["gini"], model=tf.CARTClassifier(), cv=10, repeats=10, **sizes)

    title = f"eight sizes on {name}, 10 × 10 folds"
    show(title, lambda: compare(leaves=EIGHT_SIZES).curve, "one comparison", lambda: compare().summary, 0.5, rounds=5)


def time_tuning(name, X, y):
    model = tf.CARTClassifier(criterion=tf.Tsallis())

    def ours():
        return tf.compare(X, y, models={"tsallis": model}, tune={"tsallis": GRID}, cv=10, repeats=1)

    def theirs():
        return tf.compare(X, y, models={"tsallis": GridSearchCV(model, GRID)}, cv=10, repeats=1)

    assert ours().by_fold.equals(theirs().by_fold)
    show(f"`tune=` on {name}, four values, 10 folds", ours, "`GridSearchCV` in each fold", theirs, 3, rounds=2)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, required=True, metavar="FOLDER")
    tables = classification_tables(parser.parse_args().data)
    warnings.simplefilter("ignore")  # of rare classes
    tf.compare_datasets(tables, CRITERIA, model=tf.CARTClassifier(), cv=2, repeats=2, leaves=[2])  # loads the kernels
    print("| work | treefamily | peer | its time | times as fast | aim |\n|---|--:|---|--:|--:|--:|")
    time_whole_study(tables)
    for name in ("iris", "diabetes"):
        time_sizes(name, *tables[name])
    time_tuning("diabetes", *tables["diabetes"])


if __name__ == "__main__":
    main()
