"""The store of sorted columns, which serves every recipe.

1. `presort` sorts values, and `table` sorts any of a table's rows again by their ranks. `columns` keeps them sorted as
   the nodes are partitioned.
2. `scan` goes along a sorted segment, and lists its cuts. Where a criterion's claims allow, `corners` or `purity` drops
   those that cannot win.
3. `cuts` makes the tables that the criterion scores. `levels` gives the sums of categories, and `agreement` finds
   surrogates.

`segments` takes these steps for a search, and `store` holds the rows from one level to the next.
"""
