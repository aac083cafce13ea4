"""Rules compiled with Numba: typed records, the event log, kernels and their cache."""
