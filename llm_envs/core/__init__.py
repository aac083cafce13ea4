"""What all games share. Nothing here knows any one game."""
