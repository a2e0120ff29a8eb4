"""One short file a command, and the options they share."""
