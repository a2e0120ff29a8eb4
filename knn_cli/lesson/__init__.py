"""All teaching prose: the working, turned into steps that any format can show."""
