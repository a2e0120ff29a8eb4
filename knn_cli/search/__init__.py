"""The core's answers, found quickly for large tables and many queries.

Start at `single`, `many` or `tuning`. Each sets up a `Job`. A small job is measured in whole
numbers by a `Ruler`. A large one goes to `arrays`, where NumPy rules out most rows first. Either
way the neighbours go to a `Poll`, which leaves ties and the vote to `core.vote`.
"""
