"""Models as files: MindIR in both directions, ONNX and StableHLO. The formats' code is imported on first use."""

from msjax._export._files import export as export, load as load
