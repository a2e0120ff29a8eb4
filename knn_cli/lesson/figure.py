"""A picture as plain geometry, which the terminal and matplotlib both draw."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import Enum, IntEnum, auto
from typing import NamedTuple

Spot = tuple[float, float]


class Role(IntEnum):
    """Where marks collide, the higher role is the one that is seen."""

    ROW = 0
    RINGED = 1
    QUERY = 2


class Mark(NamedTuple):
    """The `note` goes beside the label if the link that ends here has no room for its own."""

    spot: Spot
    label: str = ""
    class_index: int | None = None
    role: Role = Role.ROW
    note: str = ""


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
    """Its `name` goes in the legend. With `points`, each spot is marked if there is room."""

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

    def shaped(self, aspect: float) -> "Window":
        """Grown about its middle until it is `aspect` times as wide as it is high."""
        across = max(self.height * aspect - self.width, 0) / 2
        up = max(self.width / aspect - self.height, 0) / 2
        return Window(self.left - across, self.right + across, self.bottom - up, self.top + up)

    def grid(self, columns: int, rows: int) -> tuple[list[float], list[float]]:
        """The middles of the cells of a grid, left to right and top to bottom."""
        xs = [self.left + (column + 0.5) * self.width / columns for column in range(columns)]
        return xs, [self.top - (row + 0.5) * self.height / rows for row in range(rows)]


# For each y, the prediction at each x: the index of a class, or a number.
Regions = Callable[[Sequence[float], Sequence[float]], Sequence[Sequence[float]]]


@dataclass(frozen=True)
class Panel:
    """With no `y_name` it is a number line. `equal` asks for one scale on both axes."""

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


class Shading(NamedTuple):
    """What the regions of a regression stand for."""

    name: str
    lowest: float
    highest: float


@dataclass(frozen=True)
class Figure:
    """`classes` make the legend, and `notes` say how to read the picture."""

    panels: Sequence[Panel]
    classes: Sequence[str] = ()
    notes: Sequence[str] = ()
    shading: Shading | None = None
