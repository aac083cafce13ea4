"""How the shipped tables are made: card buckets, a betting tree for each depth, Monte Carlo CFR."""
