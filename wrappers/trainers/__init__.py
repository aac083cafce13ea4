"""Training language models on the games: self-play, and adapters for other libraries."""
