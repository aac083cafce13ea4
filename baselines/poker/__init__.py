"""The baselines and the judge that the two poker games share."""
