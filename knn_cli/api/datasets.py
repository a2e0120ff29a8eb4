"""The bundled tables."""

from knn_cli.api.common.options import one_of
from knn_cli.api.common.result import Result
from knn_cli.errors import InputError, quote
from knn_cli.lesson import blocks
from knn_cli.lesson.blocks import Lesson, Number, Step, quiet, strong
from knn_cli.reading.source import bundled_tables


def datasets() -> Result:
    return Result(_listing)


def bundled_csv(name: str) -> str:
    tables = bundled_tables()
    try:
        return tables[one_of("name", name, tables)].path.read_text(encoding="utf-8")
    except InputError:
        raise InputError(
            f"No bundled table is called {quote(name)}. Choose from {', '.join(tables)}."
        ) from None


def _listing() -> Lesson:
    tables = list(bundled_tables().values())
    rows = [
        (strong(table.name), table.description, table.query, Number(str(table.k)))
        for table in tables
    ]
    listing: list[blocks.Block] = [
        blocks.Table(["Name", "What it is", "Example query", "k"], rows),
        blocks.Paragraph("A name works wherever a file does:"),
        blocks.Command(f"knn explain {tables[0].name}"),
    ]
    credits = [blocks.Items([(f"{table.name}: ", quiet(table.credit)) for table in tables])]
    steps = [Step("tables", "Bundled tables", listing), Step("credits", "Credits", credits)]
    return Lesson("Bundled tables", steps, numbered=False)
