"""The core's answers, found quickly: floats make a shortlist, and the core settles any doubt.

    single, many, regions   what callers use: one query's working, predictions, a picture
    job                     what is asked, the folds, and the way back to the core

A small job goes straight to the core. A large one loads NumPy, and the rest:

    points                  rows and queries as arrays, with repeats merged
    distance                each geometry in floats, with a bound on the error
    neighbours              candidates from boxes of rows, and then their true order
    vote                    the votes of many queries, at every k at once
"""
