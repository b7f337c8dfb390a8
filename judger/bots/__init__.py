"""From a path to a runnable command: find the files, copy them, build, cache."""
