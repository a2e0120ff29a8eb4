"""What each column holds: numbers or labels."""
