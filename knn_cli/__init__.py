"""K-nearest neighbours, worked out the way you would by hand."""

__version__ = "0.1.0"
