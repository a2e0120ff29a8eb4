"""A picture as plain geometry, and the colour and shape that each class has in it.

The terminal and the picture files both draw from this.
"""

from collections.abc import Callable, Sequence
from enum import Enum, IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from knn_cli.frozen import frozen
from knn_cli.maths.expression import with_subscripts

Spot = tuple[float, float]
# The prediction at each spot: the position of a class, or a number.
Regions = Callable[[Sequence[Spot]], Sequence[float]]
# The words to write along an axis in place of numbers, each with its place.
Words = Sequence[tuple[float, str]]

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
# On one scale, a picture that is this many times wider than high (or the reverse) is a sliver.
FLATTEST = 4.0
# To fill a drawing, an axis may run on to this many times its own length.
MOST_GROWTH = 1.7


class Role(IntEnum):
    """Where marks collide, the higher role is the one that is seen."""

    ROW = 0
    RINGED = 1
    QUERY = 2


class Mark(NamedTuple):
    """The `note` goes beside the label if the link that ends here has no room for its own.

    A query whose target is still to be found has no height: it names the top of an upright line.
    """

    spot: Spot
    label: str = ""
    class_index: int | None = None
    role: Role = Role.ROW
    note: str = ""
    has_height: bool = True


class Link(NamedTuple):
    start: Spot
    end: Spot
    label: str = ""
    dashed: bool = True


class Stroke(Enum):
    """Each has a colour of its own too."""

    SOLID = auto()
    DASHED = auto()
    DOTTED = auto()


class Curve(NamedTuple):
    """A `name` goes in the legend. With `points`, each spot is marked if there is room."""

    name: str
    spots: Sequence[Spot]
    stroke: Stroke = Stroke.SOLID
    points: bool = False


class Window(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float

    @classmethod
    def around(cls, spots: Sequence[Spot], margin: float = 0.06) -> "Window":
        xs, ys = zip(*spots, strict=True)
        width, height = max(xs) - min(xs), max(ys) - min(ys)
        spare = max(width, height) or 1
        # A float has 15 digits, and the two edges must still differ in them.
        across = max((width or spare) * margin, abs(xs[0]) * 1e-12)
        up = max((height or spare) * margin, abs(ys[0]) * 1e-12)
        return cls(min(xs) - across, max(xs) + across, min(ys) - up, max(ys) + up)

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    def holds(self, spot: Spot) -> bool:
        return self.left <= spot[0] <= self.right and self.bottom <= spot[1] <= self.top

    def within(self, other: "Window") -> "Window":
        left, bottom = map(max, self[::2], other[::2])
        right, top = map(min, self[1::2], other[1::2])
        return Window(left, right, bottom, top)

    def shaped(self, aspect: float) -> "Window":
        """Grown about its middle until it is `aspect` times as wide as it is high."""
        across = max(self.height * aspect - self.width, 0) / 2
        up = max(self.width / aspect - self.height, 0) / 2
        return Window(self.left - across, self.right + across, self.bottom - up, self.top + up)

    def position(self, spot: Spot, size: Spot) -> Spot:
        """From the top left of a drawing of this size."""
        across, down = (spot[0] - self.left) / self.width, (self.top - spot[1]) / self.height
        return across * size[0], down * size[1]

    def spot_at(self, position: Spot, size: Spot) -> Spot:
        left, right, bottom, top = self
        across, down = position[0] / size[0], position[1] / size[1]
        return left + across * (right - left), top - down * (top - bottom)

    def part_inside(self, start: Spot, end: Spot) -> tuple[float, float] | None:
        """Where a line enters and leaves, as shares of its length."""
        first, last = 0.0, 1.0
        for a, b, low, high in zip(start, end, self[::2], self[1::2], strict=True):
            if a != b:
                enters, leaves = sorted(((low - a) / (b - a), (high - a) / (b - a)))
                first, last = max(first, enters), min(last, leaves)
            elif not low <= a <= high:
                return None
        return (first, last) if first < last else None

    def clip(self, start: Spot, end: Spot) -> list[Spot]:
        """The ends of the part of a line that is inside, if any is."""
        return [between(start, end, share) for share in self.part_inside(start, end) or ()]


@frozen
class Panel:
    """With no `y_name` it is a number line. `equal` asks for one scale on both axes.

    `boundary` is a dotted outline, and `walls` are dotted uprights. `voronoi` numbers the nearest
    row at each spot. `inset` is the part that another panel shows in close-up. Smooth borders can
    be found on a grid that is `coarseness` times as wide.
    """

    x_name: str
    y_name: str | None
    window: Window
    marks: Sequence[Mark]
    links: Sequence[Link] = ()
    boundary: Sequence[Spot] = ()
    equal: bool = True
    title: str = ""
    regions: Regions | None = None
    whole_x: bool = False
    small: bool = False
    curves: Sequence[Curve] = ()
    walls: Sequence[float] = ()
    voronoi: Regions | None = None
    inset: Window | None = None
    x_words: Words = ()
    y_words: Words = ()
    footnote: str = ""
    coarseness: float = 1

    def __post_init__(self) -> None:
        vars(self)["x_name"] = with_subscripts(self.x_name)
        vars(self)["y_name"] = self.y_name and with_subscripts(self.y_name)

    def fitted(self, width: float, height: float) -> Spot:
        """As much of this room as one scale can fill, without an axis running far past the rows."""
        if self.y_name is None or not self.equal:
            return width, height
        aspect = self.window.width / self.window.height
        across, up = height * max(aspect, 1 / FLATTEST), width / min(aspect, FLATTEST)
        return min(width, across * MOST_GROWTH), min(height, up * MOST_GROWTH)

    def seen(self, aspect: float) -> Window:
        """What a drawing shows that is `aspect` times as wide as it is high."""
        if self.y_name is None:
            return self.window._replace(bottom=-1, top=1)
        return self.window.shaped(aspect) if self.equal else self.window

    def marks_in(self, window: Window) -> list[Mark]:
        marks = (
            mark if mark.has_height else mark._replace(spot=(mark.spot[0], window.top))
            for mark in self.marks
        )
        return [mark for mark in marks if window.holds(mark.spot)]

    def dotted(self, window: Window) -> list[Sequence[Spot]]:
        return [self.boundary, *([(x, window.top), (x, window.bottom)] for x in self.walls)]

    @property
    def inset_frame(self) -> list[Spot]:
        if self.inset is None:
            return []
        left, right, bottom, top = self.inset
        return [(left, top), (right, top), (right, bottom), (left, bottom), (left, top)]


class Shading(NamedTuple):
    """What the regions of a regression stand for."""

    name: str
    lowest: float
    highest: float


@frozen
class Figure:
    """`classes` and the curves' names make the legend, and `notes` say how to read the picture."""

    panels: Sequence[Panel]
    classes: Sequence[str] = ()
    notes: Sequence[str] = ()
    shading: Shading | None = None


def between(start: Spot, end: Spot, share: float) -> Spot:
    return start[0] + (end[0] - start[0]) * share, start[1] + (end[1] - start[1]) * share


@lru_cache(maxsize=8)
def class_indexes(labels: tuple[str, ...]) -> tuple[int, ...]:
    """Each class's `class_index`, which is its position unless a class is named after a colour.

    An index picks a shape (index % 12) and a colour (index % 13). Twelve and thirteen share no
    factor, so there is an index for every pairing: a class called Red can keep its shape.
    """
    words = [label.casefold() for label in labels]
    colours: dict[int, str] = {}
    # Blue has the first claim on blue, ahead of Navy.
    for at in sorted(range(len(words)), key=lambda at: words[at] in OTHER_WORDS):
        word = OTHER_WORDS.get(words[at], words[at])
        if word in COLOUR_WORDS and word not in colours.values():
            colours[at] = word
    taken = set(colours.values())
    if "red" in taken:
        taken.add("orange")  # It is too like red to give to a class that didn't ask for it.
    free = [word for word in COLOUR_WORDS if word not in taken] or COLOUR_WORDS
    others = (at for at in range(len(labels)) if at not in colours)
    colours |= {at: free[turn % len(free)] for turn, at in enumerate(others)}
    # Adding 12 to an index keeps its shape, and takes its colour back by one.
    count = len(COLOUR_WORDS)
    steps = ((at - COLOUR_WORDS.index(colours[at])) % count for at in range(len(labels)))
    return tuple(at + SHAPE_COUNT * back for at, back in enumerate(steps))


def class_name(label: str) -> str:
    """A class called + or - is quoted, or it would be taken for a sign or a dash."""
    return label if any(map(str.isalnum, label)) else f'"{label}"'
