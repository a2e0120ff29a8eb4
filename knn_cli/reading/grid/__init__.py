"""From text to rows of cells, and which of those rows are the table."""
