"""What each picture holds, as plain geometry."""
