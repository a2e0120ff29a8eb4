"""Small pieces of English that both messages and lessons need."""

from collections.abc import Sequence


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 row`, `1,200 rows`."""
    return f"1 {noun}" if count == 1 else f"{count:,} {plural or noun + 's'}"


def mention(header: str) -> str:
    """A header within a sentence. One that is a phrase, such as a form's question, gets quotes."""
    return f'"{header}"' if "?" in header or len(header.split()) > 3 else header


def listed(items: Sequence[object], last: str = "and", most: int = 8) -> str:
    """`P1, P2 and P3`, or `P1, P2 and 40 more` for a long list."""
    words = [str(item) for item in items[:most]]
    if len(items) > most:
        words.append(f"{len(items) - most:,} more")
    return f"{', '.join(words[:-1])} {last} {words[-1]}" if len(words) > 1 else "".join(words)
