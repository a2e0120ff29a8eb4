"""What each column is for: names, features or the target."""
