"""The distributions and bijectors of `nn.probability`. Their samples are tested in `tests/ops/test_sampling.py`."""

from harness import Case, floats, given, ints

IMPORT = "import importlib; D = importlib.import_module(ms.__name__ + '.nn.probability.distribution'); "
MAPS = "import importlib; B = importlib.import_module(ms.__name__ + '.nn.probability.bijector'); "
METHODS = ("forward", "inverse", "forward_log_jacobian", "inverse_log_jacobian")
X, SCALE, P = floats(2, 1), floats(3, low=0.5), floats(3, low=0.1, high=0.9)
DENSITY, MOMENTS, COUNTS = ("log_prob", "cdf"), ("mean", "mode", "var", "entropy"), ints(2, 1, low=0, dtype="int32")
ROWS = given([[0.2, 0.5, 0.3], [0.6, 0.1, 0.3]])

CASES = [
    Case(
        IMPORT + "d = D.Normal(1.0, [1.0, 2.0, 3.0]); d.log_prob(x), d.cdf(x), d.mean(), d.entropy(sd=s)", x=X, s=SCALE
    ),
    Case(IMPORT + "d = D.Normal(); d.prob(x, -x, s), d.kl_loss('Normal', x, s, -x, s * s), d.sd(x, s)", x=X, s=SCALE),
    Case(
        IMPORT + "d = D.Gumbel([0.5, 0.0, -1.0], [1.0, 2.0, 3.0]); "
        "d.log_prob(x), d.cdf(x), d.mean(), d.mode(), d.sd(), d.entropy(), d.kl_loss('Gumbel', x, s)",
        x=X,
        s=SCALE,
    ),
    *(
        Case(
            IMPORT
            + f"d = D.{made}; [getattr(d, name)(v) for name in {of_value}], [getattr(d, name)() for name in {own}]",
            v=value,
        )
        for made, value, of_value, own in (
            ("Exponential([0.5, 2.0, 1.0])", SCALE, (*DENSITY, "log_survival"), MOMENTS),
            ("Logistic(0.5, [0.5, 2.0, 1.0])", X, (*DENSITY, "log_survival"), MOMENTS),
            ("LogNormal(0.5, [0.5, 2.0, 1.0])", SCALE, DENSITY, MOMENTS),
            ("Cauchy(0.5, [0.5, 2.0, 1.0])", X, DENSITY, ("mode", "entropy")),
            ("Gamma([3.0, 2.0, 1.5], [0.5, 2.0, 1.0])", SCALE, DENSITY, MOMENTS),
            ("Beta([3.0, 2.0, 1.5], [1.5, 2.0, 4.0])", P, ("log_prob",), MOMENTS),
            ("Geometric([0.2, 0.5, 0.9])", COUNTS, DENSITY, MOMENTS),
            ("Poisson([0.2, 2.5, 9.0])", COUNTS, DENSITY, MOMENTS[:3]),
            ("HalfNormal(0.5, [0.5, 2.0, 1.0])", X, ("prob",), ()),
            ("Laplace(0.5, [0.5, 2.0, 1.0])", X, ("log_prob",), ()),
            ("StudentT(3.0, 0.5, [0.5, 2.0, 1.0])", X, ("log_prob",), ()),
        )
    ),
    *(
        Case(IMPORT + f"D.{name}().kl_loss('{name}', {both})", p=P, s=SCALE)
        for name, both in (
            ("Exponential", "p, s"),
            ("Geometric", "p, p * p"),
            *((name, "p, s, s * s, p + 1") for name in ("LogNormal", "Cauchy", "Gamma", "Beta")),
        )
    ),
    Case(IMPORT + "D.Normal().mean()", raises=True),
    Case(IMPORT + "D.Normal(0.0, -1.0)", raises=True),
    Case(
        IMPORT + "d = D.Uniform(-1.0); d.prob(x, high=s), d.cdf(x, high=s), d.var(high=s), d.entropy(high=s)",
        x=X,
        s=SCALE,
    ),
    Case(
        IMPORT + "d = D.Bernoulli(0.3); d.log_prob(v, p), d.cdf(v), d.var(p), d.cross_entropy('Bernoulli', p)",
        p=P,
        v=given([[0], [1]], "int32"),
    ),
    Case(
        IMPORT + "d = D.Categorical(); d.log_prob(k, p), d.mode(p), d.entropy(p), d.kl_loss('Categorical', p[0], p)",
        p=ROWS,
        k=given([[2], [0], [1]], "int32"),
    ),
    Case(IMPORT + "D.Categorical([0.5, 0.6])", raises=True),
    *(
        Case(MAPS + f"[(b(name, p), b.batch_shape) for b in [{maps}] for name in {METHODS}]", p=P, numeric_grad=why)
        for maps, why in (
            ("B.Exp(), B.PowerTransform([0.5, 0.0, 2.0])", "they are NaN for the power 0"),
            ("B.Softplus(2.0), B.Invert(B.GumbelCDF(0.5, 2.0)), B.ScalarAffine(-2.0, [[1.0], [2.0]])", ""),
        )
    ),
    Case(
        IMPORT + MAPS + "d, e = B.Exp()(D.Normal()), D.TransformedDistribution(B.ScalarAffine(2.0), D.Normal(1.0)); "
        "d.log_prob(p, x, p), d.cdf(p, x, p), e.mean(sd=p)",
        x=X,
        p=P,
    ),
    *(Case(MAPS + f"B.{bad}", raises=True) for bad in ("PowerTransform(-1.0)", "Softplus(2)", "Exp().forward(1.0)")),
]
