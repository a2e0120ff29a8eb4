"""The hand calculation. `steps` puts it together, with one file for each step."""
