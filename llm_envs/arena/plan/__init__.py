"""What a run will play: its players, games and schedule."""
