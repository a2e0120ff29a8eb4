"""From bytes to a Dataset and a query.

sources, workbook     bytes to text
separators, records   text to rows of cells
layout, totals        which rows are the table
cells, fields         what each column holds (numbers, units, labels)
roles, features       what each column is for
problem, queries      the Dataset, with one query or a file of them

Large tables swap in `scanning` and `arrays`, which use NumPy and hold no rules of their own.
"""
