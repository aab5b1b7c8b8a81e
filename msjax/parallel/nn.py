"""Cells for micro-batches and pipelines."""

from msjax.nn._micro_batches import (
    GradAccumulationCell,
    MicroBatchInterleaved as MicroBatchInterleaved,
    PipelineCell,
    PipelineGradReducer as PipelineGradReducer,
)

GradAccumulation, Pipeline = GradAccumulationCell, PipelineCell
