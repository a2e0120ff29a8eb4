"""Pictures as PNG, SVG or PDF."""
