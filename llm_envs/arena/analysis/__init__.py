"""What stored games show: estimates and ratings."""
