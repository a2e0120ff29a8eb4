"""Lessons and pictures as lines of characters."""

import random
from importlib import import_module

# Rich draws a random number as it loads, which would shift a notebook's seeded sequence.
_state = random.getstate()
import_module("rich.style")
random.setstate(_state)
