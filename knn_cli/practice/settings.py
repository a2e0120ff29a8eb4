"""Everyday settings for exercises. All their figures are invented."""

from typing import NamedTuple


class Feature(NamedTuple):
    """The query lies near `usual`, and rows within `reach` of it. `trend` pulls on the target."""

    name: str
    usual: int
    reach: int
    trend: int = 1
    counted: bool = False


class Setting(NamedTuple):
    """High scores on the features make the second class, and a larger `amount`."""

    thing: str
    story: str
    features: tuple[Feature, ...]
    target: str
    classes: tuple[str, str]
    amount: Feature | None = None


SETTINGS = (
    Setting(
        "Dog",
        "A vet has measured some dogs.",
        (
            Feature("Height(cm)", 50, 16),
            Feature("Weight(kg)", 25, 12),
            Feature("Chest(cm)", 65, 15),
            Feature("Tail(cm)", 28, 9),
        ),
        "Jacket",
        ("Medium", "Large"),
        Feature("Food(g)", 320, 110),
    ),
    Setting(
        "Day",
        "A weather station has a few mornings on record.",
        (
            Feature("Humidity(%)", 66, 24),
            Feature("Temp(C)", 24, 9, trend=-1),
            Feature("Cloud(%)", 55, 30),
            Feature("Wind(km/h)", 20, 12),
        ),
        "Afternoon",
        ("Dry", "Rain"),
        Feature("Umbrellas sold", 30, 22),
    ),
    Setting(
        "Pupil",
        "A teacher has last term's records.",
        (
            Feature("Attendance(%)", 76, 20),
            Feature("Study(h)", 19, 12),
            Feature("Homework(%)", 68, 24),
            Feature("Gaming(h)", 14, 9, trend=-1),
        ),
        "Result",
        ("Resit", "Pass"),
        Feature("Mark", 60, 28),
    ),
    Setting(
        "Plant",
        "A gardener has measured some tomato plants.",
        (
            Feature("Height(cm)", 70, 24),
            Feature("Leaf(mm)", 55, 16),
            Feature("Stem(mm)", 14, 5),
            Feature("Sun(h/week)", 42, 14),
        ),
        "Crop",
        ("Poor", "Good"),
        Feature("Tomatoes", 32, 18),
    ),
    Setting(
        "Flat",
        "A letting agent lists some flats.",
        (
            Feature("Area(m2)", 62, 24),
            Feature("Walk(min)", 20, 15, trend=-1),
            Feature("Age(years)", 24, 18, trend=-1),
            Feature("Balcony(m2)", 10, 5),
        ),
        "Price",
        ("Budget", "Premium"),
        Feature("Rent", 900, 350),
    ),
)

# For the units trap, the first feature has large numbers but the second is what matters.
LOPSIDED = (
    Setting(
        "Runner",
        "A coach has notes on some runners.",
        (Feature("Training(min)", 320, 150, trend=0), Feature("Races run", 18, 13, counted=True)),
        "Group",
        ("Beginner", "Advanced"),
    ),
    Setting(
        "Phone",
        "A shop grades second-hand phones.",
        (Feature("Price", 380, 150, trend=0), Feature("Scratches", 18, 13, counted=True)),
        "Grade",
        ("Good", "Worn"),
    ),
    Setting(
        "Mango",
        "A farmer has tested some mangoes.",
        (Feature("Mass(g)", 350, 150, trend=0), Feature("Days stored", 18, 13, counted=True)),
        "State",
        ("Firm", "Soft"),
    ),
)
