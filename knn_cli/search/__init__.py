"""The core's answers, found quickly for large tables and many queries.

Start at `single` or `many`. Each sets up a `Job`. In a small job a `Ruler` ranks the rows in whole
numbers, and `poll` counts the votes. A large one goes to `arrays`, where NumPy does both. The rules
for ties are the core's, and so is the last word on any vote that floats can't call.
"""
