import sys
from typing import Annotated

import typer

from knn_cli.cli.output import Ascii, Output
from knn_cli.cli.values import one_of
from knn_cli.lesson.blocks import (
    Block,
    Command,
    Items,
    Lesson,
    Number,
    Paragraph,
    Step,
    Table,
    quiet,
    strong,
)
from knn_cli.reading.source.bundled import Bundled, bundled_tables


def datasets(
    name: Annotated[
        str | None, typer.Argument(metavar="NAME", show_default=False, help="The table to print.")
    ] = None,
    ascii: Ascii = False,
) -> None:
    """List the bundled tables, or print one as CSV.

    Examples:
      knn datasets
      knn datasets fitness
    """
    tables = bundled_tables()
    if name is None:
        Output("text", ascii=ascii).show(lambda: _listing(list(tables.values())))
    else:
        sys.stdout.write(tables[one_of("NAME", name, tables)].path.read_text(encoding="utf-8"))


def _listing(tables: list[Bundled]) -> Lesson:
    listing = Table(
        ["Name", "What it is", "Example query", "k"],
        [[strong(one.name), one.description, one.query, Number(str(one.k))] for one in tables],
    )
    use: list[Block] = [
        Paragraph("A name works wherever a file does:"),
        Command(f"knn explain {tables[0].name}"),
    ]
    credits = [Items([(f"{one.name}: ", quiet(one.credit)) for one in tables])]
    steps = [Step("tables", "Bundled tables", [listing, *use]), Step("credits", "Credits", credits)]
    return Lesson("Bundled tables", steps, numbered=False)
