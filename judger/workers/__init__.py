"""Runs builds and matches in local processes or on a Dask cluster, behind the seam in `executor`."""
