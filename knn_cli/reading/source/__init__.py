"""From a path or a pipe to text."""
