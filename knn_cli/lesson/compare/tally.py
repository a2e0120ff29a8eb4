"""A whole vote in one cell of a table."""

from knn_cli.core.working import Working
from knn_cli.lesson.explain.voting import totals_of
from knn_cli.lesson.pictures.class_looks import class_name


def tally_text(working: Working, digits: int) -> str:
    """`2 Fit, 1 Unfit`. Among three or more classes, those with no votes are left out."""
    totals = totals_of(working, digits)
    return ", ".join(
        f"{total.marked} {class_name(label)}"
        for label, total in totals.items()
        if len(totals) <= 2 or total.text != "0"
    )
