"""What the social deduction games share: the table, ballots, talk and beliefs. Not a game."""
