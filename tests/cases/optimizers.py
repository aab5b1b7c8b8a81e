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
    f"SGD({GROUPS}, 0.1, 0.9)",
    "SGD([w, gamma], 0.1, 0.9, dampening=0.3, weight_decay=0.1)",
    "SGD([w, gamma], 0.1, 0.9, nesterov=True)",
    "Adam([w, gamma], 0.1)",
    "Adam([w, gamma], 0.1, 0.5, 0.9, 1e-3, use_nesterov=True, weight_decay=0.1)",
    "Adam([w, gamma], 0.1, beta2=0.5, use_amsgrad=True)",
    f"Adam({GROUPS}, 0.1)",
    f"LazyAdam({GROUPS}, 0.1, weight_decay=0.1)",
    f"AdamOffload({GROUPS}, 0.1, loss_scale=2.0)",
    "AdamWeightDecay([w, gamma], 0.1, weight_decay=0.1)",
    f"AdamWeightDecay({GROUPS}, nn.WarmUpLR(0.1, 4), weight_decay=nn.CosineDecayLR(0.0, 0.5, 5))",
    f"AdaMax({GROUPS}, 0.1, loss_scale=2.0)",
    f"Adagrad({GROUPS}, 0.0, 0.1)",
    f"ProximalAdagrad({GROUPS}, 0.2, 0.1, l1=0.3, l2=0.2)",
    "FTRL([w, gamma], 0.2, 0.1, l2=0.2, weight_decay=0.1)",
    "FTRL([{'params': [w]}, {'params': [gamma], 'weight_decay': 0.2}], learning_rate=0.1, lr_power=-0.3)",
    f"Adadelta({GROUPS}, rho=0.8)",
    f"RMSProp({GROUPS}, 0.1, 0.5, 0.9)",
    f"RMSProp([w, gamma], {RATES}, centered=True, weight_decay=0.1, loss_scale=2.0)",
    f"ASGD({GROUPS}, 0.1, lambd=0.1, t0=3.0)",
    f"Rprop({GROUPS}, 0.1, step_sizes=(0.01, 0.12))",
    "AdaFactor([w, gamma], weight_decay=0.1)",
    "AdaFactor([w, gamma], warmup_init=True, scale_parameter=False, clip_threshold=0.5)",
    f"AdaFactor([w, gamma], {RATES}, relative_step=False, beta1=0.5)",
]
INVALID = [
    "SGD([])",
    "SGD([w], -1)",
    "SGD([x])",
    "SGD([w], nesterov=True)",
    "Adam([w], beta1=1.0)",
    "Momentum([w], 0.1, -0.5)",
    "Momentum([{'params': [w], 'rate': 0.1}], 0.1, 0.5)",
    "FTRL([w], learning_rate=[0.1, 0.2])",
    "Rprop([w], etas=(0.5, 0.9))",
    "AdaFactor([w], 0.1)",
]
INPUTS = {"x": floats(2, 2), "y": floats(2)}
HELPERS = (
    "[p.name for p in o.get_lr_parameter([w, gamma])], o.decay_flags, o.get_weight_decay(), o.init_learning_rate, "
    "o.init_args, o.scale_grad(o.decay_weight((x, y))), o.param_length, o.optim_filter, o.reciprocal_scale, "
    "o._is_dynamic_lr_or_weight_decay(), o.hyper_map(ops.neg, (x, y))"
)
BUILT = "it builds an optimizer, whose step is compiled in any case"

CASES = [
    *(Case(f"{WEIGHTS}; o = nn.{o}; {STEPS}; {STATE}", **INPUTS, eager=BUILT, no_grad=BUILT) for o in OPTIMIZERS),
    *(
        Case(
            f"{WEIGHTS}; o = nn.Momentum({params}, 0.1, 0.9, 0.1, 2.0); {HELPERS}", **INPUTS, eager=BUILT, no_grad=BUILT
        )
        for params in ("[w, gamma]", GROUPS)
    ),
    # These have no CPU kernel, so only the names and first values of their state are recorded.
    *(
        Case(f"{WEIGHTS}; o = {o}; {STATE}", **INPUTS, eager=BUILT, no_grad=BUILT)
        for o in (f"nn.Lamb({GROUPS}, 0.1)", "nn.LARS(nn.Momentum([w, gamma], 0.1, 0.9))")
    ),
    *(
        Case(f"{WEIGHTS}; o = mint.optim.{o}([w, gamma], 0.1); {STATE}", **INPUTS, eager=BUILT, no_grad=BUILT)
        for o in ("SGD", "Adam", "AdamW")
    ),
    *(Case(f"{WEIGHTS}; nn.{o}", **INPUTS, raises=True) for o in INVALID),
]
