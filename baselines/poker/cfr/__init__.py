"""`cfr`, the strongest baseline for heads-up no-limit poker.

Play needs `situations`, `buckets`, `draw`, `table`, `betting`, `ranges`, `matchups`, `solver` and
`player`. Only training imports `training`.
"""
