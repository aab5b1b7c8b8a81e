"""Primitives on the parts of sparse and ragged Tensors."""

import numpy as np
from harness.case import Case, floats, given, ints

S = "ops.operations.sparse_ops"
EAGER = "the indices decide the shapes"
COO = "Tensor([[0, 1], [0, 3], [1, 0], [2, 2]]), v, Tensor([3, 4])"
OTHER = "Tensor([[0, 1], [1, 1], [2, 2]]), w, Tensor([3, 4])"
CSR = "Tensor([3, 4]), Tensor([0, 4]), Tensor([0, 2, 3, 4]), Tensor([1, 3, 0, 2]), v"
BATCH = "Tensor([2, 2, 3]), Tensor([0, 3, 4]), Tensor([0, 2, 3, 0, 0, 1]), Tensor([0, 2, 1, 1]), v"
V, W = {"v": floats(4)}, {"w": floats(3)}
ROWS = "x, Tensor([0, 2, 1, 2], ms.int32), Tensor([0, 0, 0, 1], ms.int32)"
SETS = "Tensor([[0, 0], [0, 1], [0, 2], [1, 0]]), Tensor([3, 1, 3, 7]), Tensor([2, 4])"
SPLITS = "[Tensor([0, 2, 2, 3]), Tensor([0, 1, 3, 5])]"


def split_in_two(v):
    indices = np.array([[0, 1], [0, 3], [1, 0]]), np.array([[0, 2]])
    return *indices, v[:3], v[3:], np.array([2, 4]), np.array([1, 4])


def gram(v):
    return np.diag(np.array([v[0] ** 2 + v[1] ** 2, v[2] ** 2, v[3] ** 2], v.dtype))


def united():
    return np.array([[0, 0], [0, 1], [0, 2], [1, 0]]), np.array([1, 3, 9, 7]), np.array([2, 3])


def padded(x):
    return np.array([x[:2], [0, 0], [x[3], 0]], x.dtype)


def sparse(code, **inputs):
    return Case(code, eager=EAGER, numeric_grad="MindSpore has none, or wrong ones", **inputs)


CASES = [
    *(sparse(f"{S}.SparseDenseCwise{name}()({COO}, d)", **V, d=floats(4, low=1)) for name in ("Add", "Mul")),
    sparse(f"{S}.SparseDenseCwiseDiv()({COO}, d)", **V, d=floats(4, low=1), expect=lambda v, d: v / d[[1, 3, 0, 2]]),
    *(sparse(f"{S}.SparseSparse{name}()({COO}, {OTHER})", **V, **W) for name in ("Maximum", "Minimum")),
    sparse(f"{S}.SparseAdd()({COO}, {OTHER}, Tensor(0.0))", **V, **W),
    sparse(f"{S}.SparseAddmm()({COO}, a, b, Tensor([2.0]), Tensor([0.5]))", **V, a=floats(4, 2), b=floats(3, 2)),
    sparse(f"{S}.SparseReorder()(Tensor([[2, 1], [0, 3], [2, 0]]), w, Tensor([3, 4]))", **W),
    sparse(f"{S}.SparseSoftmax()({COO})", **V),
    sparse(f"{S}.SparseReshape()(Tensor([[0, 1], [2, 3]]), Tensor([3, 4]), Tensor([2, -1, 2]))"),
    sparse(f"{S}.SparseConcat(1)([Tensor([[0, 1], [1, 0]])] * 2, [v[:2], v[2:]], [Tensor([2, 2])] * 2)", **V),
    sparse(f"ops.SparseSlice()({COO}, Tensor([0, 1]), Tensor([2, 9]))", **V),
    sparse(f"{S}.SparseSplit(2)(Tensor(0), {COO})", **V, expect=split_in_two),
    sparse(f"{S}.SparseFillEmptyRows()(Tensor([[1, 1], [1, 2], [3, 0]]), w, Tensor([5, 3]), Tensor(9.0))", **W),
    sparse(f"{S}.SparseToDenseV2()(Tensor([[0, 1], [1, 0], [1, 1]]), Tensor([2, 3]), w, Tensor(7.0))", **W),
    *(
        sparse(f"{S}.SparseCountSparseOutput({settings})({SETS}, v)", **V)
        for settings in ("", "minlength=12", "maxlength=4")
    ),
    *(sparse(f"{S}.SparseSegment{name}()({ROWS})", x=floats(3, 2)) for name in ("Sum", "SqrtN")),
    sparse(f"ops.operations.math_ops.SparseSegmentMean()({ROWS})", x=floats(3, 2)),
    *(
        sparse(f"{S}.SparseSegment{name}WithNumSegments()({ROWS}, Tensor([4], ms.int32))", x=floats(3, 2))
        for name in ("Sum", "SqrtN", "Mean")
    ),
    *(
        sparse(f"{S}.{name}({parts})", **V)
        for name in ("CSRSparseMatrixToSparseTensor()", "CSRSparseMatrixToDense()", "SparseMatrixNNZ()")
        for parts in (CSR, BATCH)
    ),
    *(sparse(f"{S}.SparseMatrixTranspose()({parts})", **V) for parts in (CSR, BATCH)),
    Case(
        f"{S}.SparseMatrixSoftmax(ms.float32)({CSR})[4]",  # MindSpore skips rows
        eager=EAGER,
        no_grad="it converts to Float32",
        expect=lambda v: np.array([*np.exp(v[:2]) / np.exp(v[:2]).sum(), 1, 1], np.float32),
        **V,
    ),
    sparse(f"{S}.SparseTensorToCSRSparseMatrix()({COO})", **V),
    sparse(f"{S}.DenseToCSRSparseMatrix()(x, Tensor([[0, 0, 1], [0, 1, 0], [1, 1, 2]]))", x=floats(2, 2, 3)),
    sparse(f"{S}.SparseMatrixMatMul()({CSR}, d)", **V, d=floats(4, 2)),
    sparse(f"{S}.SparseMatrixMatMul(True, transpose_output=True)({CSR}, d)", **V, d=floats(3, 2)),
    sparse(
        f"{S}.CSRSparseMatrixToDense()(*{S}.SparseMatrixSparseMatMul(transpose_b=True)({CSR}, {CSR}))", **V, expect=gram
    ),
    sparse(f"{S}.SparseMatrixAdd()({CSR}, {CSR}, Tensor(2.0), Tensor(-0.5))", **V),
    sparse(f"{S}.SetSize()({SETS})", expect=lambda: np.array([2, 1], np.int32)),  # MindSpore adds 998 more
    *(
        sparse(f"{S}.DenseToDenseSetOperation('{name}')(a, b)", a=ints(2, 5, low=0), b=ints(2, 3, low=0))
        for name in ("a-b", "b-a", "intersection", "union")
    ),
    sparse(f"{S}.DenseToSparseSetOperation('union')(Tensor([[9, 1], [7, 7]]), {SETS})", expect=united),
    sparse(f"{S}.RaggedTensorToSparse(ms.int64)({SPLITS}, x)", x=floats(5)),
    sparse(
        f"{S}.RaggedTensorToTensor(['ROW_SPLITS'])(Tensor([3, 2]), x, Tensor(0.0), (Tensor([0, 3, 3, 4]),))",
        x=floats(4),
        expect=padded,
    ),
    sparse("ops.RaggedRange(ms.int64)(Tensor([2, 5, 8]), Tensor([3, 5, 14]), Tensor([1, 1, 2]))"),
    sparse("ops.ListDiff()(a, b)", a=given([4, 1, 4, 2, 9], "int32"), b=given([2, 7], "int32")),
    sparse("ops.SubAndFilter()(a, 10, 5)", a=given([1, 3, 5, 8, 9, 16], "int32")),
    *(
        sparse(f"ops.EditDistance({flag})({SETS}, Tensor([[0, 0], [0, 1], [1, 0]]), Tensor([1, 3, 2]), Tensor([2, 4]))")
        for flag in (True, False)
    ),
]
