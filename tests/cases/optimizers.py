"""Optimizers: ten steps on gradients that shrink from 1 to 1e-9, and the names and values of all their state."""

from harness import Case, floats

WEIGHTS = "w, gamma = Parameter(x * 1, 'w'), Parameter(y * 1, 'gamma')"
STEPS = "[o((x * (-0.1) ** i, y * 0.1**i)) for i in range(10)]"
STATE = "sorted((p.name, p + 0) for p in o.get_parameters())"
GROUPS = "[{'params': [w], 'lr': 0.05, 'grad_centralization': True}, {'params': [gamma], 'weight_decay': 0.2}]"
RATES = "[0.1 / (i + 1) for i in range(10)]"
OPTIMIZERS = [
    "Momentum([w, gamma], 0.1, 0.9)",
    "Momentum([w, gamma], 0.1, 0.9, weight_decay=0.1, loss_scale=4.0)",
    f"Momentum({GROUPS}, 0.1, 0.9, weight_decay=0.1)",
    f"Momentum([w, gamma], {RATES}, 0.5)",
    f"Momentum({GROUPS}, {RATES}, 0.5)",
    "Momentum([{'params': [gamma], 'lr': 0.3}, {'params': [w]}, {'order_params': [w, gamma]}], 0.1, 0.9)",
    "SGD([w, gamma])",
    "SGD([w, gamma], 0.1, 0.9, dampening=0.3, weight_decay=0.1)",
    "SGD([w, gamma], 0.1, 0.9, nesterov=True)",
    "Adam([w, gamma], 0.1)",
    "Adam([w, gamma], 0.1, 0.5, 0.9, 1e-3, use_nesterov=True, weight_decay=0.1)",
    "Adam([w, gamma], 0.1, beta2=0.5, use_amsgrad=True)",
    f"Adam({GROUPS}, 0.1)",
]
INVALID = [
    "SGD([])",
    "SGD([w], -1)",
    "SGD([x])",
    "SGD([w], nesterov=True)",
    "Adam([w], beta1=1.0)",
    "Momentum([w], 0.1, -0.5)",
]
INPUTS = {"x": floats(2, 2), "y": floats(2)}
BUILT = "it builds an optimizer, whose step is compiled in any case"

CASES = [
    *(Case(f"{WEIGHTS}; o = nn.{o}; {STEPS}; {STATE}", **INPUTS, eager=BUILT, no_grad=BUILT) for o in OPTIMIZERS),
    *(Case(f"{WEIGHTS}; nn.{o}", **INPUTS, raises=True) for o in INVALID),
]
