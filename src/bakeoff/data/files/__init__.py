"""A user's own table, in three steps that `load` joins.

1. The file becomes cells: `table`, over `delimited`, `workbook` and `frames`.
2. One rule types each column: `columns`, over `numbers`, `dates` and `labels`; and `target`.
3. The `guards` look at typed columns, and return all their `objections` together.
"""
