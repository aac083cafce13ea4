"""One folder per game. A folder with a `game.py` is found by its name."""
