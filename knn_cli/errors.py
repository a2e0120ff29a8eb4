"""The one error that users are meant to see."""


class InputError(Exception):
    """Input that can't be used. The message names the cause, the place and the fix.

    Each of `fixes` is a list of options that settles the matter when added to the command.
    """

    def __init__(self, message: str, *fixes: list[str]) -> None:
        super().__init__(message)
        self.fixes = fixes


def quote(text: str, limit: int = 40) -> str:
    """A user's text as it appears in a message: in quotes, and cut short if it is long."""
    return f'"{text}"' if len(text) <= limit else f'"{text[:limit]}..."'
