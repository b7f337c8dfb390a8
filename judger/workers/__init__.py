"""Runs builds, matches and other tasks in local processes or on a Dask cluster. `pool` is the way in."""
