"""Cells and schedulers that are changed after they are built, and the hooks of `state_dict`."""

from harness import Case, floats

SETUP = "D = lambda: nn.Dense(1, 1, 'ones', 'ones'); n = nn.Cell(); n.a = D(); "
NO_TENSORS = "it computes nothing"
STRUCTURES = [
    "n.cl = nn.CellList([D(), D(), D()])[1:]; n.cl.append(D()); list(n.parameters_dict())",
    "n.register_buffer('b', Tensor(1.0)); del n.b; n.b = Tensor(2.0); list(n.state_dict())",
    "n.update_cell_prefix(); n.set_comm_fusion(2); n.a.param_prefix, len(n.init_parameters_data())",
    "seen = []; n.register_state_dict_pre_hook(lambda cell, *rest: seen.append(rest)); "
    "n.a.register_state_dict_post_hook(lambda cell, state, prefix, _: state.__delitem__(prefix + 'bias')); "
    "list(n.state_dict(prefix='p.')), seen",
    "n.a.register_load_state_dict_pre_hook(lambda cell, state, p, *_: state.update({p + 'bias': Tensor([3.0])})); "
    "n.register_load_state_dict_post_hook(lambda cell, keys: keys.unexpected_keys.clear()); "
    "list(n.load_state_dict({'a.weight': Tensor([[2.0]]), 'other': Tensor(1.0)})), n.a.bias.tolist()",
    "n.drop = nn.Dropout(p=0.5); mixed = ms.amp.auto_mixed_precision(nn.SequentialCell(n.a, n.drop), 'O1'); "
    "n.set_train(); [cell.training for _, cell in mixed.cells_and_names() if isinstance(cell, nn.Dropout)]",
]

CASES = [
    *(Case(SETUP + code, eager=NO_TENSORS) for code in STRUCTURES),
    Case("nn.ReLU().recompute(mode=False)", raises=True),
    Case("net.has_bias = False; net(x)", net="nn.Dense(2, 2)", x=floats(1, 2)),
    Case("net.eps, net.momentum = 1.0, 0.5; net(x)", net="nn.BatchNorm1d(2)", train=True, x=floats(3, 2)),
    Case(
        "from importlib import import_module; optim = import_module(ms.__name__ + '.experimental.optim'); "
        "o = optim.SGD([Parameter([0.0], 'w')], 1.0); s = optim.lr_scheduler.CosineAnnealingWarmRestarts(o, 2, 2); "
        "s.step(1.5); [(s.step(), o.lrs[0] * 1)[1] for _ in range(5)]",
        eager="it makes an optimizer",
    ),
]
