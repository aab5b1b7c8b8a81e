"""Metrics. Both `train` and `nn` offer them."""
