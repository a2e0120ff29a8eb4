"""Queries, typed or in a second table."""
