"""From bytes to a Dataset and a query, in these stages:

source    a path, a pipe or a `workbook`, to text
grid      text to rows of cells, and which of those rows are the table
cells     what each column holds
roles     what each column is for
query     the queries: typed, rows of the table, or a second table

`problem` joins the stages. `large` and `frames` stand in for the first ones, for a large table and
for one from Python, and hold no rules of their own.
"""
