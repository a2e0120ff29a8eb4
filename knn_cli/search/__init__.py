"""The core's answers, found quickly: floats make a shortlist, and the core settles any doubt.

    single, many, regions   what callers use: one query's working, predictions, a picture
    job                     what is asked, the folds, and the way back to the core

A small job goes straight to the core. A large one loads NumPy, and the rest, in reading order:

    points                  rows and queries as arrays
    distance                each geometry in floats, with a bound on the error
    boxes                   rows in boxes, and quick estimates of the distances to them
    neighbours              the rows that may be near each query, and then their true order
    vote                    the votes of many queries at every k, a batch at a time
"""
