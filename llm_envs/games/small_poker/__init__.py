"""What Kuhn poker and Leduc poker share."""
