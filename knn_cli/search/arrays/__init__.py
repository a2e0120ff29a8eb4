"""NumPy's part in a large job: ruling out rows that provably can't be neighbours, and counting.

    duplicates     equal rows, and equal queries, are handled once
    coordinates    rows and queries as tables of floats (refit: when a pile of rows is hidden)
    space          float distances with a bound on their error: lengths, angles or overlaps
    tree, leaves   the candidates for each query, by rough distances
    crowds         those candidates as a list, with a crowd of equally distant rows as one item
    sorting        candidates sorted into tiers of equally distant rows
    counting       the votes of every query, at every k
    batches        all of that for many queries, on several threads
    scan           the candidates for a single query

Floats never settle a tie. Where they can't be sure, the order comes from an exact `Ruler`, and
the vote from the core.
"""
