"""Sparse Tensors against SciPy, and under the transforms."""

import jax
import numpy as np
import pytest
from scipy import sparse, special
from support import ROOT, assert_close, random_tensor, run_python

import msjax as ms
from msjax import COOTensor, CSRTensor, RowTensor, Tensor, nn, ops

SHAPE = (5, 4)


def random_matrix(seed, count=9, dtype=np.int32):
    """Unsorted, with duplicates, stored zeros and an empty row."""
    random = np.random.default_rng(seed)
    rows, columns = np.sort(random.choice([0, 1, 3, 4], count)), random.integers(4, size=count)
    rows[:2], columns[:2] = rows[:1], columns[:1]
    values = random.integers(-2, 3, count).astype(np.float32)
    indptr = np.searchsorted(rows, np.arange(6))
    csr = CSRTensor(Tensor(indptr, dtype), Tensor(columns, dtype), Tensor(values), SHAPE)
    order = random.permutation(count)
    coo = COOTensor(Tensor(np.stack([rows, columns], 1)[order], dtype), Tensor(values[order]), SHAPE)
    return csr, coo, sparse.coo_array((values, (rows, columns)), shape=SHAPE)


def dense_of(*results):
    return [result.to_dense() if hasattr(result, "to_dense") else result for result in results]


@pytest.mark.parametrize(
    ("seed", "count", "dtype"), [*((seed, 9, np.int32) for seed in range(4)), (4, 9, np.int64), (5, 0, np.int32)]
)
def test_operations_agree_with_scipy_and_change_no_input(seed, count, dtype):
    (csr, coo, a), (other_csr, other_coo, b) = random_matrix(seed, count, dtype), random_matrix(seed + 50, 9, dtype)
    before = jax.tree.map(np.array, (csr, coo))
    x, full, column = random_tensor(4, 2), random_tensor(*SHAPE) + 5, random_tensor(5, 1)
    matrix = a.toarray()
    pairs = [
        (
            (csr, coo, csr.to_coo(), coo.to_csr(), coo.coalesce(), Tensor(matrix).to_csr(), nn.SparseToDense()(coo)),
            matrix,
        ),
        (
            (csr.to_scipy().toarray(), coo.to_scipy().toarray(), CSRTensor.from_scipy(a), COOTensor.from_scipy(a)),
            matrix,
        ),
        ((CSRTensor.from_jax(csr.to_jax()), COOTensor.from_jax(coo.to_jax())), matrix),
        ((csr.mm(x), coo @ x, nn.SparseTensorDenseMatmul(False, True)(*coo.to_tuple(), x.T)), a @ x.asnumpy()),
        ((ops.csr_mv(csr, x[:, :1]),), a @ x.asnumpy()[:, :1]),
        (
            (ops.csr_mm(csr, full, trans_a=True), ops.SparseTensorDenseMatmul(True)(*coo.to_tuple(), full)),
            a.T @ full.asnumpy(),
        ),
        ((ops.csr_mm(csr, other_csr, trans_b=True),), (a @ b.T).toarray()),
        ((csr - other_csr, coo - other_coo, ops.csr_add(csr, other_csr, Tensor(1.0), Tensor(-1.0))), (a - b).toarray()),
        ((ops.coo_add(coo, other_coo, Tensor(2.0)),), (a + b).toarray() * (abs((a + b).toarray()) >= 2)),
        ((coo + full, full + coo), matrix + full.asnumpy()),
        ((ops.csr_mul(csr, column), coo * column), matrix * column.asnumpy()),
        ((ops.csr_div(csr, full), coo / full), matrix / full.asnumpy()),
        ((csr.sum(1), ops.csr_reduce_sum(csr, -1)), matrix.sum(1, keepdims=True)),
        ((csr.sum(0),), matrix.sum(0, keepdims=True)),
        ((ops.coo_concat([coo, other_coo], -1),), sparse.hstack([a, b]).toarray()),
        ((ops.csr_gather(csr.indptr, csr.indices, full, SHAPE),), full.asnumpy()[a.row, a.col]),
        ((ops.csr_cos(csr).values,), np.cos(a.data)),
    ]
    for results, expected in pairs:
        assert_close(dense_of(*results), [expected] * len(results))
    softmax = ops.csr_softmax(csr, ms.float32).values.asnumpy()
    for row in set(a.row):
        assert_close(softmax[a.row == row], special.softmax(a.data[a.row == row]))
    assert_close((csr, coo), before, 0)


@pytest.mark.parametrize("dtype", [np.int32, np.int64])
@pytest.mark.parametrize("which", [0, 1], ids=["csr", "coo"])
def test_gradients_and_vmap(mode, which, dtype):
    a, x = random_matrix(0, dtype=dtype)[which], random_tensor(4, 2)
    of_sparse, of_x = ms.grad(lambda a, x: (a @ x) ** 2, (0, 1))(a, x)
    of_dense, expected = ms.grad(lambda a, x: (a @ x) ** 2, (0, 1))(a.to_dense(), x)
    at_entries = (a._with_values(ops.ones(9)) * of_dense).values
    assert_close((of_sparse, of_x), (a._with_values(at_entries), expected))
    xs, values = random_tensor(3, 4, 2), random_tensor(3, 9)
    assert_close(ms.vmap(lambda a, x: a @ x, (None, 0))(a, xs), a.to_dense() @ xs)
    rebuilt = lambda v: type(a)(*a.to_tuple()[:-2], v, SHAPE) @ x  # noqa: E731
    assert_close(ms.vmap(rebuilt)(values), ops.stack([rebuilt(v) for v in values]))


def test_gradients_flow_through_eager_operations():
    a, b = random_matrix(0)[0], random_matrix(1)[0]
    found = ms.grad(lambda a: ops.csr_mm(a + b, b, trans_b=True).to_dense() ** 2)(a)
    expected = ms.grad(lambda a: ((a + b.to_dense()) @ b.to_dense().T) ** 2)(a.to_dense())
    assert_close(found.values, ops.csr_gather(a.indptr, a.indices, expected, SHAPE))


def test_as_attribute_and_result_under_jit_and_pure(graph_mode):
    class Scale(nn.Cell):
        def construct(self, x):
            return self.matrix * x

    net = Scale()
    for seed in (0, 1):
        net.matrix, _, expected = random_matrix(seed)
        assert_close(net(Tensor(2.0)).to_dense(), 2 * expected.toarray())
    apply, params, state = ms.pure(net)
    assert_close(jax.jit(apply)(params, state, 3.0)[0].to_dense(), 3 * expected.toarray())


def test_nothing_is_densified():
    size = 10**6
    a = COOTensor(Tensor([[0, 5], [size - 1, 7]]), Tensor([2.0, 3.0]), (size, size)).to_csr()
    x = ops.ones((size, 1))
    assert ms.grad(lambda a: (a * x).mm(x))(a).values.tolist() == [1, 1]


def test_row_tensor_and_repr():
    rows = RowTensor(Tensor([2], ms.int32), Tensor([[1, 2]]), (3, 2))
    assert ms.jit(lambda r: r.to_dense())(rows).tolist() == [[0, 0], [0, 0], [1, 2]]
    assert repr(rows) == (
        "RowTensor(shape=[3, 2], dtype=Int64, indices=Tensor(shape=[1], dtype=Int32, value=[2]), "
        "values=Tensor(shape=[1, 2], dtype=Int64, value=\n[[1 2]]))"
    )


def csr(indptr, indices):
    return CSRTensor(Tensor(indptr), Tensor(indices), ops.ones(2), (2, 3))


@pytest.mark.parametrize(
    ("make", "error", "fault"),
    [
        (lambda: csr([0, 2], [0, 1]), ValueError, "'indptr' must be of length 3"),
        (lambda: csr([0, 3, 2], [0, 1]), ValueError, "'indptr' must be rising from 0 to 2"),
        (lambda: csr([0, 1, 2], [0, 3]), ValueError, r"'indices' must be in \[0, 3\), but got 3"),
        (lambda: csr([0.0, 1, 2], [0, 1]), TypeError, "'indptr' must be of dtype"),
        (lambda: COOTensor(Tensor([[0, 4]]), ops.ones(1), SHAPE), ValueError, r"inside the shape \(5, 4\).*\[0, 4\]"),
        (lambda: ops.csr_abs(ops.ones(2)), TypeError, "'csr_abs', 'x' must be a CSRTensor, but got a Tensor"),
        (lambda: ops.csr_mm(ops.ones((2, 2)), ops.ones((2, 2))), TypeError, "'a' must be a CSRTensor"),
        (lambda: csr([0, 1, 2], [0, 1]).mm(ops.ones((2, 2))), ValueError, r"\(2, 3\).*\(2, 2\)"),
    ],
)
def test_faults_are_named(make, error, fault):
    with pytest.raises(error, match=fault):
        make()


def test_a_traced_index_outside_the_shape_raises_or_under_jax_gives_nan():
    def product(indptr, indices):
        return csr(indptr, indices).mm(ops.ones((3, 1)))

    pointers, columns = Tensor([[0, 1, 2], [0, 10**9, 2], [0, 1, 2]]), Tensor([[0, 10**9], [0, 1], [0, 1]])
    with pytest.raises(ValueError, match="1000000000"):
        ms.vmap(product)(pointers, columns).asnumpy()
    found = jax.vmap(product)(pointers, columns)
    assert np.isnan(found.asnumpy()[..., 0]).tolist() == [[True, True], [True, True], [False, False]]


def test_the_example_learns():
    assert float(run_python(ROOT / "examples" / "train_gcn.py").stdout.split()[-1].rstrip("%")) > 90
