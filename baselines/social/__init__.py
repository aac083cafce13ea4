"""What the baselines of the social deduction games share: inference over roles, and measures."""
