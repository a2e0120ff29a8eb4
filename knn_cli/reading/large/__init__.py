"""The same reading with NumPy, for large tables. It holds no rules of its own."""
