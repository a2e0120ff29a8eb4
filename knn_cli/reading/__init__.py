"""From bytes to a Dataset and a query, in this order:

sources, workbook                  bytes to text
separators, records, arff          text to rows of cells
pattern, header, extent, totals    which of those rows are the table
cells, fields, table               what each column holds (with numbers, units and labels)
clues, target, features, roles     what each column is for (with names and task)
columns, problem                   the Dataset and its query (with query and values)
matching, queries                  a second table, of queries or test rows

Large tables swap in `scanning` and the `array` modules, which hold no rules of their own.
"""
