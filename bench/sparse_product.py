"""Time a CSR product with 16 dense columns, and its gradients, beside bare BCSR, SciPy and PyTorch.

python bench/sparse_product.py [ROWS ...]; the matrix is square, with 10 entries a row.
"""

import importlib.util
import resource
import statistics
import sys
import time

import jax
import numpy as np
from jax.experimental.sparse import BCSR
from scipy import sparse

import msjax as ms

ENTRIES_PER_ROW, COLUMNS = 10, 16
SECONDS_PER_FIGURE, FEWEST_ROUNDS = 12, 3


def problem(rows):
    random = np.random.default_rng(0)
    indptr = np.arange(rows + 1, dtype=np.int32) * ENTRIES_PER_ROW
    indices = np.sort(random.integers(rows, size=(rows, ENTRIES_PER_ROW), dtype=np.int32)).ravel()
    values, dense = random.random(len(indices), np.float32), random.random((rows, COLUMNS), np.float32)
    return sparse.csr_array((values, indices, indptr), shape=(rows, rows)), dense


# Each peer gives its product, and the gradients of the squared product by the values and the dense operand.
def with_msjax(matrix, dense):
    a, x = ms.CSRTensor.from_scipy(matrix), ms.Tensor(dense)
    product, gradients = ms.jit(lambda a, x: a.mm(x)), ms.jit(ms.grad(lambda a, x: a.mm(x) ** 2, (0, 1)))
    return lambda: product(a, x), lambda: gradients(a, x)[1]


def with_bcsr(matrix, dense):
    arrays = jax.device_put((matrix.data, dense, matrix.indices, matrix.indptr))

    def product(values, x, indices, indptr):
        return BCSR((values, indices, indptr), shape=matrix.shape) @ x

    compiled, gradients = jax.jit(product), jax.jit(jax.grad(lambda *a: (product(*a) ** 2).sum(), (0, 1)))
    return lambda: compiled(*arrays), lambda: gradients(*arrays)[1]


def with_scipy(matrix, dense):
    def gradients():
        slope = 2 * (matrix @ dense)
        np.einsum("ij,ij->i", slope.repeat(ENTRIES_PER_ROW, axis=0), dense[matrix.indices])
        return matrix.T @ slope

    return lambda: matrix @ dense, gradients


def with_torch(matrix, dense):
    import torch

    a = torch.sparse_csr_tensor(matrix.indptr, matrix.indices, matrix.data, matrix.shape, check_invariants=False)
    x = torch.tensor(dense)

    def gradients():
        # By hand: autograd makes the matrix's gradient dense, or with `reduce="sum"` gives a wrong one for `x`.
        slope = 2 * (a @ x)
        torch.sparse.sampled_addmm(a, slope, x.T, beta=0)
        return a.t() @ slope

    return lambda: a @ x, gradients


def seconds(run):
    started = time.perf_counter()
    jax.block_until_ready(run())
    return time.perf_counter() - started


def one_round(peers):
    """The time of each, taken in a random order, since a peer leaves the caches to the next."""
    times = {index: seconds(peers[index]) for index in np.random.default_rng().permutation(len(peers))}
    return [times[index] for index in range(len(peers))]


def main(sizes):
    makers = {"BCSR": with_bcsr, "SciPy": with_scipy} | (
        {"PyTorch": with_torch} if importlib.util.find_spec("torch") else {}
    )
    problems = [problem(rows) for rows in sizes]
    ours = [with_msjax(*each) for each in problems]
    jax.block_until_ready([run() for runs in ours for run in runs])
    print(f"Peak memory before any peer has run: {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f} GiB")
    print("| Rows | Work | msjax, ms | " + " | ".join(f"Ratio to {name}" for name in makers) + " |")
    for rows, each, runs in zip(sizes, problems, ours, strict=True):
        for work, *peers in zip(
            ("product", "gradients"), runs, *(make(*each) for make in makers.values()), strict=True
        ):
            expected = np.asarray(peers[0]())
            for peer in peers[1:]:
                np.testing.assert_allclose(np.asarray(peer()), expected, rtol=1e-3)
            rounds, deadline = [], time.perf_counter() + SECONDS_PER_FIGURE
            while len(rounds) < FEWEST_ROUNDS or time.perf_counter() < deadline:
                rounds.append(one_round(peers))
            ratios = (statistics.median(row[0] / row[i] for row in rounds) for i in range(1, len(peers)))
            own = statistics.median(row[0] for row in rounds) * 1000
            print(f"| {rows:,} | {work} | {own:.0f} | " + " | ".join(f"{ratio:.2f}" for ratio in ratios) + " |")


if __name__ == "__main__":
    main([int(rows) for rows in sys.argv[1:]] or [100_000, 1_000_000])
