"""The names of Parameters, traversal, containers and `repr`."""

from harness import Case, floats

SETUP = "D = lambda: nn.Dense(1, 1); n = nn.Cell(); m = nn.Cell(); P = lambda name=None: Parameter(1.0, name); "
NAMES = "; [(path, p.name) for path, p in n.parameters_and_names()], [path for path, _ in n.cells_and_names()]"
STRUCTURES = [
    "n.w = P(); n.v = P('given')",
    "n = nn.BatchNorm2d(1)",
    "n.bn = nn.BatchNorm2d(1)",
    "m.w = P('given'); n.m = m",
    "n = nn.Cell(auto_prefix=False); m.fc = D(); n.m = m",
    "m.fc = D(); n = nn.WithLossCell(m, nn.MSELoss())",
    "n.seq = nn.SequentialCell(nn.ReLU(), D(), nn.SequentialCell([D()]))",
    "import collections; n.seq = nn.SequentialCell(collections.OrderedDict(a=D(), b=D()))",
    "n.cl = nn.CellList([D(), D()]); n.cl.append(D()); n.cl.insert(1, D())",
    "n.cl = nn.CellList([D(), D(), D()]); del n.cl[0]; n.cl[1] = D()",
    "n.cl = nn.CellList(); n.cl.append(D()); n.cl.append(D())",
    "n.seq = nn.SequentialCell(D()); n.seq.append(D())",
    "m.blocks = nn.CellList([D()]); n.cl = nn.CellList(); n.cl.append(m); n.cl.append(D()); m.blocks.append(D())",
    "m.fc = D(); n.cl = nn.CellList(); n.cl.append(m); m.fc = D(); n.cl.append(D())",
    "n.d = nn.CellDict({'a': D(), 'b': D()})",
    "n.t = ms.ParameterTuple([P('a'), P(), P()])",
    "n.plain = [D()]; n.ps = [P('a')]",
    "n.m = m; n.m.fc = D()",
    "n.m = m; n.m.fc = D(); n.fc = D(); n.check_names_and_refresh_name()",
    "n.a = D(); n.b = n.a",
    "n.a = D(); n.a = nn.ReLU(); n.b = D(); n.b = None",
    "n.fc = D(); n.update_parameters_name('x.')",
    "n.fc = D(); n.fc.bias = None",
    "n.insert_child_to_cell('c', D()); n.insert_param_to_cell('p', P())",
]
LAYERS = (
    "nn.SequentialCell(nn.Dense(2, 3, activation='relu'), nn.BatchNorm2d(2), nn.MaxPool2d(2, 2), nn.AvgPool2d(2), "
    "nn.Dropout(p=0.2), nn.Flatten(), nn.Conv2d(1, 2, 3, weight_init='ones'), nn.CellList([nn.Softmax()]))"
)
NO_TENSORS = "it computes nothing"

CASES = [
    *(Case(SETUP + code + NAMES, eager=NO_TENSORS) for code in STRUCTURES),
    Case(SETUP + "n.a = D(); n.b = n.a; n.register_buffer('t', Tensor(1)); list(n.state_dict())", eager=NO_TENSORS),
    Case(SETUP + "m.a = D(); n.m = m; n.b = nn.ReLU(); seen = []; n.apply(lambda c: seen.append(c.cls_name)); seen"),
    Case(
        "net.to_float(ms.float16)(x)",
        net="nn.SequentialCell(nn.Dense(2, 2), nn.Tanh())",
        x=floats(3, 2, dtype="float16"),
    ),
    Case(
        "n = nn.BatchNorm1d(1); n.register_buffer('i', Tensor(1)); n.register_buffer('f', Tensor(1.0)); "
        "[[t.dtype for t in (n.to(*to).gamma, n.moving_mean, n.i, n.f)] for to in ([ms.float16], ['CPU'])]",
        eager=NO_TENSORS,
    ),
    Case("nn.Dense(1, 1).to(ms.int32)", raises=True),
    Case(SETUP + "n.a = P('w'); n.b = P('v'); n.b.name = 'w'; n.check_names()", raises=True),
    Case(
        "net.register_parameter_forward_hook([{'params': [net.weight], 'hook': ops.square}]); "
        "ms.jit(ms.value_and_grad(net, 0, net.trainable_params()))(x)",
        net="nn.Dense(2, 2)",
        x=floats(3, 2),
        eager="each run adds a hook",
        no_grad="the results include gradients",
    ),
    Case(f"repr({LAYERS})", eager=NO_TENSORS),
    Case("n = nn.BatchNorm2d(1); [[p.name for p in ps] for ps in (n.trainable_params(), n.untrainable_params())]"),
    Case("n = nn.SequentialCell(nn.ReLU()); n.training, n.set_train()[0].training, n.set_train(False)[0].training"),
    Case(SETUP + "n.w = P(); w = n.w; n.w = Tensor(3.0); n.w += 1; w is n.w, w + 0"),
    Case(SETUP + "n.w = P(); n.w = 3; n", raises=True),
    Case(SETUP + "n.fc = D(); n.fc = 3; n", raises=True),
    Case("nn.SequentialCell(nn.ReLU())[1]", raises=True),
    Case("nn.CellList([1])", raises=True),
    Case("nn.Cell()(1)", raises=True),
    Case("nn.ReLU().missing", raises=True),
]
