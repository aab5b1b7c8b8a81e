"""Products, solves and factorisations."""

import numpy as np
from harness import Case, floats, given, ints

A, B, V = floats(2, 3), floats(3, 2), floats(3)
BATCH = floats(2, 3, 3)
POSITIVE = given([[4, 1, 0], [1, 3, -1], [0, -1, 2]])
PACKED, PIVOTS = given([[[4, 1, 2], [0.5, 3, 1], [0.2, -0.4, 2]]]), given([[3, 3, 3]], "int32")
SCIPY = "sp = __import__(ms.__name__ + '.scipy').scipy; "
REFLECTORS = "JAX has no derivative of Householder reflectors"

CASES = [
    Case("ops.matmul(x, y), x.matmul(v), ops.matmul(v, y), ops.matmul(v, v), mnp.matmul(x, y)", x=BATCH, y=B, v=V),
    Case(
        "ops.MatMul()(a, b), ops.MatMul(True, True)(a, b), ops.MatMul(False, True)(a, a), a.mm(b), ops.mv(a, v)",
        a=A,
        b=B,
        v=V,
    ),
    Case(
        "ops.bmm(x, y), ops.BatchMatMul(True)(y, x), mint.bmm(x, y), nn.MatMul(False, True)(x, y[0].T)",
        x=BATCH,
        y=floats(2, 3, 1),
    ),
    Case(
        "ops.matmul(a, b), ops.trace(a), a.trace(1), mnp.dot(a, b)",
        a=ints(2, 3, dtype="int32"),
        b=ints(3, 2, dtype="int32"),
    ),
    Case("ops.matmul(a, b)", a=floats(2, 3, dtype="float16"), b=floats(3, 2, dtype="float16")),
    Case("ops.MatMul()(a, a)", a=A, raises=True),
    Case("ops.MatMul()(a, b)", a=A, b=floats(3, 2, dtype="float16"), raises=True),
    Case("ops.mm(v, v)", v=V, raises=True),
    Case(
        "ops.addmm(c, a, b, beta=2, alpha=0.5), ops.addmv(c, a, v, beta=3), ops.addr(c, c, c, alpha=2)",
        a=A,
        b=B,
        c=floats(2),
        v=V,
    ),
    Case("ops.baddbmm(v, x, x, 2, 3), v.addbmm(x, x, alpha=0.5)", x=BATCH, v=V),
    Case(
        "c = a @ b; c.addmm_(a, b, alpha=2); c, mint.dot(v, v)",
        a=A,
        b=B,
        v=V,
        expect=lambda a, b, v: (3 * a @ b, v @ v),
    ),
    Case("ops.dot(a, x), ops.inner(a, x), mnp.dot(x, v), mnp.dot(a, v[0]), ops.vecdot(a, v)", a=A, x=BATCH, v=V),
    Case("ops.tensor_dot(x, x, ((0, -1), (0, 1))), ops.tensor_dot(a, b, 1), mnp.tensordot(a, b, 0)", x=BATCH, a=A, b=B),
    Case("ops.tensor_dot(a, b, (0, 0))", a=A, b=B, raises=True),
    Case("ops.batch_dot(x, x), ops.batch_dot(a, a), ops.batch_dot(a, x), ops.batch_dot(x, a, (1, 1))", x=BATCH, a=A),
    Case("ops.outer(v, v[:2]), ops.Ger()(v, v), ops.Dense()(a, a), mnp.outer(a, v)", a=A, v=V),
    Case("ops.kron(a, v), mnp.multi_dot([v, a.T, a])", a=A, v=V),
    Case(
        "ops.cross(x, x * x), ops.Cross(-1)(x, x * x), mnp.cross(a, a * a, axis=0), mnp.cross(a[:, :2], a, axisc=0)",
        x=BATCH,
        a=A,
    ),
    Case("ops.Trace()(a), x.trace(-1, 1, 2)", a=A, x=BATCH),
    Case(
        "ops.einsum('bij,jk->bki', x, b), ops.Einsum('...ii')((x,)), mint.einsum(x, [..., 0], v, [0], [...])",
        x=BATCH,
        b=B,
        v=V,
        expect=lambda x, b, v: ((x @ b).mT, x.trace(0, 1, 2), x @ v),
    ),
    Case("ops.inverse(x), ops.det(x), ops.slogdet(x), ops.logdet(x @ x), ops.matrix_power(x, -2)", x=BATCH),
    Case(
        "ops.matrix_solve(x, y), ops.MatrixSolve(True)(x, y), ops.cond(x), ops.cond(x, 1)",
        x=BATCH,
        y=floats(2, 3, 1),
        numeric_grad="cond has none",
    ),
    Case("ops.MatrixInverse(True)(a)", a=floats(2, 2), expect=lambda a: np.linalg.inv(a.T)),
    Case("ops.matrix_solve(a, a)", a=given([[1, 1], [1, 1]]), raises=True),
    Case("ops.inverse(a)", a=A, raises=True),
    Case(
        "ops.pinv(a), ops.pinv(a, atol=2.0), ops.lstsq(a, a[:, :1])",
        a=given([[3, 1, 0], [0, 1, 1]]),
        numeric_grad="lstsq has none",
    ),
    Case(
        "ops.matrix_exp(a)",
        a=given([[0, 1], [-1, 0]]),
        expect=lambda a: np.cos(1).astype("f") * np.eye(2, dtype="f") + np.sin(1).astype("f") * a,
    ),
    Case(
        "f = ops.cholesky(a + a.T); f, ops.cholesky_solve(b, f), ops.cholesky_inverse(f.T, True)",
        a=POSITIVE,
        b=B,
        numeric_grad="the solves have none",
    ),
    Case("ops.cholesky(a)", a=given([[1, 2], [2, 1]]), raises=True),
    Case("ops.cholesky(a)", a=given([[4, 2], [1, 3]]), raises=True),
    Case("ops.lu_unpack(a, p), ops.lu_solve(b[None], a, p)", a=PACKED, p=PIVOTS, b=B, numeric_grad="lu_solve has none"),
    Case("ops.Qr()(b)", b=B),
    Case("h, t = ops.geqrf(b); h, t, ops.orgqr(h, t), ops.Qr(True)(b)", b=B, no_grad=REFLECTORS),
    Case(
        "ops.ormqr(*ops.geqrf(b), b, transpose=True)",
        b=B,
        no_grad=REFLECTORS,
        expect=lambda b: np.linalg.qr(b, "complete").R,
    ),
    Case(
        "s, u, v = ops.svd(a); s, u.abs(), (u * s) @ v.T, ops.svd(a, compute_uv=False)",
        a=A,
        numeric_grad="it has none for wide matrices",
    ),
    Case(
        "ops.Svd(compute_uv=False)(a), [part.shape for part in ops.svd(a, True)]",
        a=B,
        no_grad="only shapes and placeholders are new",
    ),
    Case(
        "w, v = ops.eig(a); w, v * v, ops.eigvals(a)",
        a=given([[1, 2], [3, 4]]),
        no_grad="JAX has no derivative of general eigenvectors",
    ),
    Case("ops.eigvals(a).real()", a=floats(2, 2, low=0.5), numeric_grad="it has none"),
    Case(
        SCIPY + "sp.linalg.lu(a), sp.linalg.lu_factor(a), sp.linalg.inv(a), sp.linalg.det(a)",
        a=floats(3, 3),
        numeric_grad="lu has none",
    ),
    Case(
        SCIPY + "sp.linalg.cho_solve(sp.linalg.cho_factor(a), v.double()), sp.linalg.cholesky(a, True)",
        a=given([[4, 1], [1, 3]], "int32"),
        v=given([1, 2], "int32"),
    ),
    Case(
        SCIPY + "sp.linalg.solve_triangular(a, b, 'T', True), sp.linalg.solve_triangular(a, v, unit_diagonal=True)",
        a=POSITIVE,
        b=B,
        v=V,
    ),
    Case(
        SCIPY + "sp.linalg.lu_solve(sp.linalg.lu_factor(a), v, 1), mint.triangular_solve(b, a)",
        a=floats(3, 3),
        b=B,
        v=V,
        expect=lambda a, b, v: (np.linalg.solve(a.T, v), (np.linalg.solve(np.triu(a), b), a)),
    ),
    Case(
        SCIPY + "w, u = sp.linalg.eigh(a, lower=False); w, u.abs()",
        a=floats(3, 3),
        numeric_grad="it treats both triangles as read",
    ),
    Case(
        SCIPY + "[sp.linalg.lstsq(b, v, driver=name) for name in (None, 'gels', 'gelsd')]",
        b=B,
        v=V,
        numeric_grad="only the solution has them",
    ),
    Case(
        SCIPY
        + "solve = sp.optimize.linear_sum_assignment; solve(b, True), solve(b.T, False), solve(b, False, Tensor(1))",
        b=B,
        eager="SciPy solves it",
    ),
]
