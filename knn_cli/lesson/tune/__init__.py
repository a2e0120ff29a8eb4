"""Choosing k by testing."""
