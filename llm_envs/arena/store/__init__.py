"""Runs on disk, and reading them through DuckDB."""
