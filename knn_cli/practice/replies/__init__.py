"""Reading what a student types, with a file for each step of the working."""
