"""The hand calculation. `steps` puts it together from the other files."""
