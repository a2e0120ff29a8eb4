"""Exact numbers, how they are written, and formulas as trees."""
