"""The projector. One set of slides, shown live in a terminal or written as an HTML deck."""
