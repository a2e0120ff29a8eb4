"""The command line: words become calls of `api/`, and results go to streams and files."""
