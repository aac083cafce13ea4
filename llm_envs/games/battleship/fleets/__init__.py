"""The fleets that agree with what a shooter has been told."""
