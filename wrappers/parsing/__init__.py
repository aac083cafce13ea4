"""Reading a reply: its move, its speech and its private parts."""
