"""Where runs are played: local processes or a Dask cluster, behind one interface."""
