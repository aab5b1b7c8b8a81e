"""The optimizers and schedulers of `experimental.optim`: ten steps each, with groups and tiny gradients."""

from harness import Case, floats

START = "import importlib; optim = importlib.import_module(ms.__name__ + '.experimental.optim')"
START += "; w, b = Parameter(x * 1, 'w'), Parameter(y * 1, 'b')"
GROUPS = "[{'params': [w]}, {'params': [b], 'lr': 0.05, 'weight_decay': 0.2}]"
STEPS = "[o((x * (-0.1) ** i, y * 0.1**i)) for i in range(10)]"
# MindSpore does not register the numbers that ASGD and NAdam keep for each weight.
STATE = "sorted((p.name, p + 0) for p in o.get_parameters() if not p.name.startswith(('mu_', 'eta_')))"
OPTIMIZERS = [
    f"SGD({GROUPS}, 0.1, 0.9, 0.3, maximize=True)",
    f"ASGD({GROUPS}, 0.1, 0.1, t0=3.0)",
    "Rprop([{'params': [w]}, {'params': [b], 'etas': (0.3, 1.5)}], 0.1, step_sizes=(0.01, 1.0))",
    f"Adagrad({GROUPS}, 0.1, 0.5, initial_accumulator_value=0.1, eps=0.1)",
    f"Adadelta({GROUPS}, rho=0.8)",
    f"RMSprop({GROUPS}, 0.1, 0.9, 0.01)",
    f"RMSprop({GROUPS}, 0.01, momentum=0.5, centered=True)",
    f"Adam({GROUPS}, 0.1, (0.8, 0.9), 1e-3)",
    f"AdamW({GROUPS}, 0.1, (0.8, 0.9), 1e-3)",
    f"AdamW({GROUPS}, 0.1, (0.8, 0.5), amsgrad=True, maximize=True)",
    f"Adamax({GROUPS}, 0.1, (0.8, 0.9), 1e-3)",
    f"NAdam({GROUPS}, 0.1, (0.8, 0.9), 1e-3, momentum_decay=0.5)",
    f"RAdam({GROUPS}, 0.1, (0.8, 0.9), 1e-3)",
]
SCHEDULED = f"{START}; o = optim.SGD({GROUPS}, 0.1); S = optim.lr_scheduler"
RATES = "[10 * float(r) for r in s.get_last_lr()]"
SCHEDULERS = [
    "StepLR(o, 3, 0.5)",
    "MultiStepLR(o, [0, 2, 2, 7], 0.5)",
    "ExponentialLR(o, 0.8)",
    "LinearLR(o, 0.2, 0.9, 6)",
    "ConstantLR(o, 0.3, 4)",
    "PolynomialLR(o, 6, 2.0)",
    "LambdaLR(o, [lambda t: 0.9**t, lambda t: 1 / (t + 1)])",
    "MultiplicativeLR(o, lambda t: 1 / t)",
    "CosineAnnealingLR(o, 4, 0.01)",
    "CosineAnnealingWarmRestarts(o, 2, 2, 0.01)",
    "CosineAnnealingWarmRestarts(o, 3)",
    "CyclicLR(o, 0.01, [0.1, 0.2], 2, 3, 'triangular2')",
    "CyclicLR(o, 0.01, 0.1, 3, mode='exp_range', gamma=0.9)",
    "SequentialLR(o, [S.ConstantLR(o, 0.1, 2), S.ExponentialLR(o, 0.9), S.LinearLR(o)], [3, 6])",
]
JUMPS = ["StepLR(o, 3, 0.5)", "LinearLR(o)", "CosineAnnealingLR(o, 4, 0.01)", "CosineAnnealingWarmRestarts(o, 3)"]
PLATEAUS = ["o, 'min', 0.5, 1, 0.2, cooldown=1, min_lr=[0.03, 0]", "o, 'max', 0.5, 0, 0.6, 'abs'"]
INVALID = [
    "Adam([w], betas=(0.9, 1.0))",
    "SGD([w], -0.1)",
    "SGD([{'params': [w]}, {'params': [w]}], 0.1)",
    "SGD([x], 0.1)",
]
BUILT = "it builds an optimizer, whose step is compiled in any case"
OPTIONS = {"x": floats(2, 2), "y": floats(2), "eager": BUILT, "no_grad": BUILT}

CASES = [
    *(Case(f"{START}; o = optim.{o}; {STEPS}; {STATE}", **OPTIONS) for o in OPTIMIZERS),
    *(Case(f"{SCHEDULED}; s = S.{s}; [({RATES}, s.step())[0] for _ in range(10)]", **OPTIONS) for s in SCHEDULERS),
    *(Case(f"{SCHEDULED}; s = S.{s}; [(s.step(t), {RATES})[1] for t in (7, 2.5)]", **OPTIONS) for s in JUMPS),
    *(
        Case(
            f"{SCHEDULED}; s = S.ReduceLROnPlateau({p}); [(s.step(m), {RATES}) for m in (3, 2.9, 2.5, 2, *[4] * 5)]",
            **OPTIONS,
        )
        for p in PLATEAUS
    ),
    Case(f"{SCHEDULED}; repr(optim.AdamW({GROUPS}))", **OPTIONS),
    *(Case(f"{START}; optim.{o}", **OPTIONS, raises=True) for o in INVALID),
    Case(f"{SCHEDULED}; S.StepLR(o, 2, last_epoch=3)", **OPTIONS, raises=True),
]
