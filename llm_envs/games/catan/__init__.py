"""Catan: the base game for 2 to 4 players, with trading and table talk."""
