"""The core's answers, found quickly: floats make a shortlist, and the core settles any doubt.

    single, many, regions   what callers use: one query's working, predictions, a picture
    job                     what is asked, the folds, and the way back to the core

A small job goes straight to the core. A large one loads NumPy, and the rest, in reading order:

    points                  rows and queries as arrays
    distance                each geometry in floats, with a bound on the error
    boxes                   rows in boxes, and quick estimates of the distances to them
    neighbours              the rows that may be near each query, and then their true order
    vote                    the votes of many queries at every k, a batch at a time

These words are used throughout:

    step     a column's last decimal place. Values are whole numbers of steps: 5.1 is 51 tenths
    pair     a query and a row
    tile     a block of quick estimates, from a few queries to every row of one box
    run      neighbouring entries of a sorted array that belong together, as one query's pairs do
    case     pairs that are proved to be equally far apart, so the core need measure only one
"""
