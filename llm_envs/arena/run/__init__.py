"""Playing the games of a plan, and paying for them."""
