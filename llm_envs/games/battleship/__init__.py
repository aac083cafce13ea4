"""Battleship. `game.py` opens with the rules."""
