"""Nim. Take 1 to 3 stones in turn; whoever takes the last one wins."""
