"""What hold'em and five-card draw share: one betting engine, one evaluator, one wording."""
