"""The result of `evaluate` as tables of text."""

import pandas as pd

from ....data.wording import listed
from ....export.wording import show_share, show_weight
from ..records import HeldOutResults
from .text_tables import Printout, TextTable, number_format, show_column

#: With more classes than this, the confusion matrix is too wide to print.
MAX_CLASSES = 30


def evaluation_view(result: HeldOutResults) -> Printout:
    summary = result.summary
    if result.confusion is None or result.per_class is None:
        form = number_format(summary[["rmse", "baseline_rmse"]])
        baseline = "always predicts the training rows' mean"
        rows = [["r2", *show_column([summary.r2], "{:.4f}"), ""]]
        rows += [[name, *show_column(summary[[name, f"baseline_{name}"]], form)] for name in ("rmse", "mae")]
        rmse, usual = rows[1][1:]
        tables = []
        conclusion = f"The root mean squared error is {rmse}, against {usual} for the baseline."
    else:
        baseline = "always predicts the training rows' largest class"
        rows = [["accuracy", *show_column(summary[["accuracy", "baseline"]], "{:.4f}")]]
        for key, name in {"balanced_accuracy": "balanced accuracy", "auc": "AUC", "kappa": "kappa"}.items():
            if key in summary:  # the first release measured only kappa
                rows.append([name, *show_column([summary[key]], "{:.4f}"), ""])
        tables = _class_tables(result.confusion, result.per_class)
        right = result.confusion.to_numpy().trace()
        total = result.confusion.to_numpy().sum()
        by_weight = " by weight" if "weight" in result.predictions else ""
        conclusion = (
            f"It gets {show_weight(right)} of {show_weight(total)}{by_weight} "
            f"right ({show_share(summary.accuracy)}), against {show_share(summary.baseline)} for the baseline."
        )
    if pd.notna(summary.n_leaves):
        mean = "mean " if "fold" in result.predictions else ""
        is_rule_set = pd.isna(summary.depth)
        names = {"n_leaves": "rules"} if is_rule_set else {"n_leaves": "leaves", "depth": "depth"}
        rows += [[f"{mean}{name}", show_weight(summary[key]), ""] for key, name in names.items()]
    notes = [f"The baseline {baseline}."]
    if "auc" in summary:
        notes.append("Balanced accuracy counts every class alike, however rare. AUC is 0.5 for guessing and 1 at best.")
    figures = TextTable("On held-out rows", ["", "model", "baseline"], rows, 1, notes)
    return Printout(
        conclusion=conclusion, design=result.design, about_data=result.about_data, tables=[figures, *tables]
    )


def _class_tables(confusion: pd.DataFrame, per_class: pd.DataFrame) -> list[TextTable]:
    names = list(map(str, confusion.index))
    rows = [
        [name, *show_column(ratios, "{:.4f}"), show_weight(support)]
        for name, (*ratios, support) in zip(names, per_class.to_numpy(), strict=True)
    ]
    unused = [name for name, total in zip(names, confusion.sum(), strict=True) if not total]
    notes = [f"Never predicted, so a precision of 0 is shown: {listed(unused)}."] if unused else []
    if len(names) > MAX_CLASSES:
        notes.append(f"The confusion matrix of {len(names):,} classes is too wide to print.")
    by_class = TextTable("By class", ["", *per_class.columns], rows, 1, notes)
    if len(names) > MAX_CLASSES:
        return [by_class]
    counts = [[name, *map(show_weight, row)] for name, row in zip(names, confusion.to_numpy(), strict=True)]
    return [TextTable("Confusion matrix: true classes down, predictions across", ["", *names], counts), by_class]
