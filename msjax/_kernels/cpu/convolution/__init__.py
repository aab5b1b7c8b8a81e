"""`conv_general_dilated` on CPU. In every operand, batch and outputs come first, then features."""
