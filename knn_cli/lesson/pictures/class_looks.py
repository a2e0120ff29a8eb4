"""How a class is told from the others: its shape, its colour and its name."""

from functools import lru_cache

# Classes take these in turn, unless they are called after one.
COLOUR_WORDS = (
    *("blue", "orange", "green", "pink", "yellow", "cyan", "grey"),
    *("red", "purple", "brown", "lime", "black", "white"),
)
OTHER_WORDS = {
    "gray": "grey",
    "silver": "grey",
    "gold": "yellow",
    "amber": "orange",
    "violet": "purple",
    "indigo": "purple",
    "magenta": "pink",
    "teal": "cyan",
    "turquoise": "cyan",
    "navy": "blue",
}
SHAPE_COUNT = 12


@lru_cache(maxsize=8)
def class_indexes(labels: tuple[str, ...]) -> tuple[int, ...]:
    """Each class's `class_index`, which is its position unless a class is called after a colour.

    An index counts round the shapes and round the colours. Twelve and thirteen share no factor,
    so any shape with any colour has an index.
    """
    words = [label.casefold() for label in labels]
    colours: dict[int, str] = {}
    # Blue has the first claim on blue, ahead of Navy.
    for at in sorted(range(len(words)), key=lambda at: words[at] in OTHER_WORDS):
        word = OTHER_WORDS.get(words[at], words[at])
        if word in COLOUR_WORDS and word not in colours.values():
            colours[at] = word
    if not colours:
        return tuple(range(len(labels)))
    taken = set(colours.values())
    if "red" in taken:
        taken.add("orange")  # It is too like red to give to a class that didn't ask for it.
    free = [word for word in COLOUR_WORDS if word not in taken] or COLOUR_WORDS
    others = (at for at in range(len(labels)) if at not in colours)
    colours |= {at: free[turn % len(free)] for turn, at in enumerate(others)}
    return tuple(_index(at, COLOUR_WORDS.index(colours[at])) for at in range(len(labels)))


def _index(shape: int, colour: int) -> int:
    same_shape = range(shape, shape + SHAPE_COUNT * len(COLOUR_WORDS), SHAPE_COUNT)
    return next(index for index in same_shape if index % len(COLOUR_WORDS) == colour)


def class_name(label: str) -> str:
    """A class called + or - is quoted, or it would be taken for a sign or a dash."""
    return label if any(map(str.isalnum, label)) else f'"{label}"'
