"""Texas Hold'em, on the engine in `games/poker`."""
