"""Every HTML page: the viewer of one match, and the site of a run."""
