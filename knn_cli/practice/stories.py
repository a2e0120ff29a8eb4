"""Everyday stories for exercises. All their figures are invented."""

from typing import NamedTuple


class Quantity(NamedTuple):
    """The query lies near `usual`, and rows within `reach` of it. `trend` pulls on the target."""

    name: str
    usual: int = 0
    reach: int = 0
    trend: int = 1
    counted: bool = False


class Story(NamedTuple):
    """High scores on the features make the second class, and a larger `amount`.

    With `values`, every cell is one of those, and the features' own figures go unused.
    """

    thing: str
    opening: str
    features: tuple[Quantity, ...]
    target: str
    classes: tuple[str, str]
    amount: Quantity | None = None
    values: range | None = None


EVERYDAY = (
    Story(
        "Dog",
        "A vet has measured some dogs.",
        (
            Quantity("Height(cm)", 50, 16),
            Quantity("Weight(kg)", 25, 12),
            Quantity("Chest(cm)", 65, 15),
            Quantity("Tail(cm)", 28, 9),
        ),
        "Jacket",
        ("Medium", "Large"),
        Quantity("Food(g)", 320, 110),
    ),
    Story(
        "Day",
        "A weather station has a few mornings on record.",
        (
            Quantity("Humidity(%)", 66, 24),
            Quantity("Temp(C)", 24, 9, trend=-1),
            Quantity("Cloud(%)", 55, 30),
            Quantity("Wind(km/h)", 20, 12),
        ),
        "Afternoon",
        ("Dry", "Rain"),
        Quantity("Umbrellas sold", 30, 22),
    ),
    Story(
        "Pupil",
        "A teacher has last term's records.",
        (
            Quantity("Attendance(%)", 76, 20),
            Quantity("Study(h)", 19, 12),
            Quantity("Homework(%)", 68, 24),
            Quantity("Gaming(h)", 14, 9, trend=-1),
        ),
        "Result",
        ("Resit", "Pass"),
        Quantity("Mark", 60, 28),
    ),
    Story(
        "Plant",
        "A gardener has measured some tomato plants.",
        (
            Quantity("Height(cm)", 70, 24),
            Quantity("Leaf(mm)", 55, 16),
            Quantity("Stem(mm)", 14, 5),
            Quantity("Sun(h/week)", 42, 14),
        ),
        "Crop",
        ("Poor", "Good"),
        Quantity("Tomatoes", 32, 18),
    ),
    Story(
        "Flat",
        "A letting agent lists some flats.",
        (
            Quantity("Area(m2)", 62, 24),
            Quantity("Walk(min)", 20, 15, trend=-1),
            Quantity("Age(years)", 24, 18, trend=-1),
            Quantity("Balcony(m2)", 10, 5),
        ),
        "Price",
        ("Budget", "Premium"),
        Quantity("Rent", 900, 350),
    ),
)

# For the units trap, the first feature has large numbers but the second is what matters.
LOPSIDED = (
    Story(
        "Runner",
        "A coach has notes on some runners.",
        (Quantity("Training(min)", 320, 150, trend=0), Quantity("Races run", 18, 13, counted=True)),
        "Group",
        ("Beginner", "Advanced"),
    ),
    Story(
        "Phone",
        "A shop grades second-hand phones.",
        (Quantity("Price", 380, 150, trend=0), Quantity("Scratches", 18, 13, counted=True)),
        "Grade",
        ("Good", "Worn"),
    ),
    Story(
        "Mango",
        "A farmer has tested some mangoes.",
        (Quantity("Mass(g)", 350, 150, trend=0), Quantity("Days stored", 18, 13, counted=True)),
        "State",
        ("Firm", "Soft"),
    ),
)

# Small whole numbers, for comparing directions, and for weights that fade within a few units.
RATINGS = (
    Story(
        "Viewer",
        "Some viewers have rated kinds of film from 1 to 5.",
        (Quantity("Action"), Quantity("Romance", trend=-1), Quantity("Sci-fi"), Quantity("Comedy")),
        "Space film",
        ("Skip", "Watch"),
        Quantity("Minutes watched", 60, 50),
        range(1, 6),
    ),
    Story(
        "Diner",
        "Some diners have rated tastes from 1 to 5.",
        (Quantity("Spicy"), Quantity("Sweet", trend=-1), Quantity("Sour"), Quantity("Salty")),
        "Order",
        ("Korma", "Vindaloo"),
        Quantity("Chillies", 6, 5),
        range(1, 6),
    ),
)

CHECKLISTS = (
    Story(
        "Email",
        "A filter has noted which words some emails hold: 1 is yes, and 0 is no.",
        (
            *map(Quantity, ("free", "win", "cash", "click")),
            *(Quantity(word, trend=-1) for word in ("lunch", "notes", "exam")),
        ),
        "Folder",
        ("Inbox", "Spam"),
        Quantity("Complaints", 30, 28),
        range(2),
    ),
    Story(
        "Basket",
        "A shop has noted what some baskets held: 1 is yes, and 0 is no.",
        (
            *map(Quantity, ("cake", "cola", "crisps", "cups")),
            *(Quantity(item, trend=-1) for item in ("milk", "rice", "soap")),
        ),
        "Trip",
        ("Weekly", "Party"),
        Quantity("Guests", 14, 12),
        range(2),
    ),
)

MEASURED_ALREADY = (
    Story(
        "Song",
        "A music app has measured how far some songs are from a new one.",
        (Quantity("Distance"),),
        "Playlist",
        ("Calm", "Dance"),
        Quantity("Plays", 50, 40),
        range(1, 30),
    ),
)
