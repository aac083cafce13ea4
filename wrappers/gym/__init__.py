"""Gymnasium envs: one seat of a game, with the opponents inside."""
