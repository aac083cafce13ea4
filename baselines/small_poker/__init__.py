"""Exact solutions, grades and exploitability for Kuhn poker and Leduc poker."""
