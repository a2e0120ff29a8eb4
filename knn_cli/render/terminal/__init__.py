"""Lessons and pictures as lines of characters."""
