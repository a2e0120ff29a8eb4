"""A whole vote in one cell of a table."""

from knn_cli.core.working import Working
from knn_cli.lesson.explain.voting import totals_of
from knn_cli.lesson.pictures.class_looks import class_name


def tally_text(working: Working, digits: int) -> str:
    """`2 Fit, 1 Unfit`. Among three or more classes, those with no votes are left out."""
    totals = totals_of(working, digits)
    return ", ".join(
        count_of(total.marked, label)
        for label, total in totals.items()
        if len(totals) <= 2 or total.text != "0"
    )


def count_of(count: str, label: str) -> str:
    """`2 Fit`, but `2 for class 5`, where two numbers would run together."""
    return f"{count} for class {label}" if label[:1].isdigit() else f"{count} {class_name(label)}"
