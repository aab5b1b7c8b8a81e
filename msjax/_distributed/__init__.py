"""Several devices in one process, and collectives among several processes."""
