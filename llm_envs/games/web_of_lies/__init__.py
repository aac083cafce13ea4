"""Web of Lies. `game.py` opens with the rules."""
