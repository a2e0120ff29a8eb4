"""What a metric asks of a table, so that the reader needn't know any metric by name."""

from enum import Enum, auto


class Diet(Enum):
    # Number columns, and text only when the query or the options call for it.
    NUMBERS = auto()
    # Columns of 0 and 1, yes and no, or true and false, all read as 0 and 1.
    YES_OR_NO = auto()
    # Numbers and text alike, with their gaps kept.
    MIXED = auto()
    # The table holds the distances: one column of them, or a column for each row.
    DISTANCES = auto()
