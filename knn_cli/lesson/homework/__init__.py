"""Exercises on paper and at the keyboard, and what is said of a student's working."""
