"""Secret Hitler. `game.py` opens with the rules."""
