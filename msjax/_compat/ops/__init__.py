"""What deep paths below `ops` and `numpy` hold besides, or in place of, the names of those packages."""
