"""Learning rates as lists and as Cells."""

from harness import Case, given

STEPS = given([0, 1, 3, 4, 7, 8, 13], "int32")
DECAYS = ("ExponentialDecayLR", "NaturalExpDecayLR", "InverseDecayLR")
LISTS = ("exponential_decay_lr", "natural_exp_decay_lr", "inverse_decay_lr")

CASES = [
    *(Case(f"nn.{name}(0.1, 0.7, 4)(t), nn.{name}(0.1, 0.7, 4, True)(t)", t=STEPS) for name in DECAYS),
    Case("nn.CosineDecayLR(0.01, 0.1, 8)(t), nn.WarmUpLR(0.1, 7)(t), nn.WarmUpLR(0.1, 7)(t[2])", t=STEPS),
    Case("nn.PolynomialDecayLR(0.1, 0.01, 7, 0.5)(t), nn.PolynomialDecayLR(0.1, 0.0, 4, 2.0, True)(t)", t=STEPS),
    *(Case(f"nn.{name}(0.1, 0.7, 9, 2, 3), nn.{name}(0.1, 0.7, 9, 2, 3, True)") for name in LISTS),
    Case("nn.cosine_decay_lr(0.01, 0.1, 9, 2, 3), nn.warmup_lr(0.1, 9, 2, 3)"),
    Case("nn.polynomial_decay_lr(0.1, 0.01, 9, 2, 3, 0.5), nn.polynomial_decay_lr(0.1, 0.01, 9, 1, 3, 2.0, True)"),
    Case("nn.piecewise_constant_lr([2, 2, 5], [0.1, 0.2, 0.3])"),
    Case("nn.piecewise_constant_lr([3, 2], [0.1, 0.2])", raises=True),
    Case("nn.cosine_decay_lr(0.1, 0.1, 9, 2, 3)", raises=True),
    Case("nn.warmup_lr(0.1, 9.0, 2, 3)", raises=True),
    Case("nn.ExponentialDecayLR(0.1, 0.7, 0)", raises=True),
]
