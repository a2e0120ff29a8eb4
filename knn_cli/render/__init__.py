"""One writer a format, over the blocks of a lesson."""
