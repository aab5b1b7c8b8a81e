"""The embedding primitive."""

from msjax._core.arguments import check_int
from msjax._core.dispatch import call
from msjax._core.tensor import Tensor
from msjax._kernels import embedding as kernels
from msjax.ops._primitives.primitive import PlainPrimitive


class EmbeddingLookup(PlainPrimitive):
    """The rows `input_indices - offset` of `input_params`, and zeros for those out of range."""

    def __call__(self, input_params: Tensor, input_indices: Tensor, offset: int) -> Tensor:
        return call(kernels.embedding_lookup, input_params, input_indices, check_int(self.name, "offset", offset))
