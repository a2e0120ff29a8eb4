"""Making exercises, and marking a student's working. All distances come from the core."""
