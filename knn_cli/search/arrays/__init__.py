"""NumPy's part in a large job: ruling out the rows that provably can't be neighbours.

    duplicates     equal rows, and equal queries, are handled once
    coordinates    rows and queries as tables of floats
    space, sphere  float distances, with a bound on their error (refit: when a row is held out)
    tree, boxes    the candidates for each query, by rough float32 distances
    groups         candidates sorted into groups of equally distant rows
    batches        all of that for many queries, on several threads or processes
    scan           the candidates for a single query

Floats never settle a tie. Where they can't be sure, the query goes to an exact `Ruler`.
"""
