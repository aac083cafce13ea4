"""Five-card draw, on the engine in `games/poker`."""
