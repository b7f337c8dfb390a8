"""Serves what a laptop needs: judger itself, the files of a working folder, and the sign-in."""
