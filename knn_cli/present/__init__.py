"""The projector mode. Its state lives outside the widgets, and its steps are the lesson's."""
