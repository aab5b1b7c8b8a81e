"""The jobs as plain MindSpore programs. Each returns numbers that PyTorch's version must give too."""

import data
import mindspore as ms
import numpy as np
from mindspore import Tensor, nn, ops


def filled(net):
    matrices = [parameter for parameter in net.get_parameters() if parameter.ndim > 1]
    for number, parameter in enumerate(matrices):
        parameter.set_data(Tensor(data.weight(number, parameter.shape)))
    for name, parameter in net.parameters_and_names():
        if "bias" in name:
            parameter.set_data(ops.zeros_like(parameter))
    return net


def trainer(net, loss_of, rate=1e-3):
    optimizer = nn.Adam(net.trainable_params(), rate)
    gradient = ms.value_and_grad(loss_of, None, optimizer.parameters)

    def step(*batch):
        loss, gradients = gradient(*map(Tensor, batch))
        optimizer(gradients)
        return float(loss)

    return step


class Block(nn.Cell):
    def __init__(self, width):
        super().__init__()
        self.norms = nn.CellList([nn.LayerNorm((width,), epsilon=1e-5) for _ in range(2)])
        self.qkv, self.out = nn.Dense(width, 3 * width), nn.Dense(width, width)
        self.up, self.down = nn.Dense(width, 4 * width), nn.Dense(4 * width, width)

    def construct(self, x, cache):
        heads = self.qkv(self.norms[0](x)).reshape(1, 1, 24, -1).transpose(0, 2, 1, 3)
        q, k, v = ops.split(heads, 8, 1)
        if cache is not None:
            k, v = ops.cat([cache[0], k], 2), ops.cat([cache[1], v], 2)
        weights = ops.softmax(ops.matmul(q, k.swapaxes(2, 3)) / 8, -1)
        x = x + self.out(ops.matmul(weights, v).transpose(0, 2, 1, 3).reshape(1, 1, -1))
        return x + self.down(ops.gelu(self.up(self.norms[1](x)))), (k, v)


def decoder(count=96):
    blocks = [Block(512) for _ in range(6)]
    words, places, head = nn.Embedding(data.VOCABULARY, 512), nn.Embedding(512, 512), nn.Dense(512, data.VOCABULARY)
    filled(nn.CellList([words, places, *blocks, head]))
    tokens, caches = [1], [None] * 6
    for place in range(count):
        x = words(Tensor([tokens[-1:]])) + places(Tensor([[place]]))
        for number, block in enumerate(blocks):
            x, caches[number] = block(x, caches[number])
        tokens.append(int(head(x).argmax()))
    return tokens


def ragged():
    layers = [nn.TransformerEncoderLayer(256, 4, 1024, dropout=0.0, batch_first=True) for _ in range(3)]
    words, head = nn.Embedding(data.VOCABULARY, 256), nn.Dense(256, 4)
    net = filled(nn.CellList([words, *layers, head])).set_train()

    def loss_of(tokens, is_padding, labels):
        x = words(tokens)
        for layer in layers:
            x = layer(x, src_key_padding_mask=is_padding)
        kept = (~is_padding).astype(ms.float32).expand_dims(2)
        return ops.cross_entropy(head((x * kept).sum(1) / kept.sum(1)), labels.astype(ms.int32))

    step = trainer(net, loss_of, 1e-4)
    return [step(*batch) for batch in data.sentences(40)]


def policy():
    net = filled(nn.SequentialCell(nn.Dense(8, 64), nn.Tanh(), nn.Dense(64, 64), nn.Tanh(), nn.Dense(64, 2)))

    def loss_of(observations, actions, returns):
        chosen = ops.gather_elements(ops.log_softmax(net(observations), -1), 1, actions.expand_dims(1)).squeeze(1)
        return -(chosen * (returns - returns.mean()) / returns.std(ddof=1)).mean()

    step, losses = trainer(net, loss_of), []
    for observations, draws, returns in data.episodes():
        rows = zip(observations, draws, strict=True)
        actions = [int(ops.softmax(net(Tensor(row[None])), -1)[0, 0].item() < draw) for row, draw in rows]
        losses.append(step(observations, np.array(actions), returns))
    return losses


def boxes():
    counts = []
    for found, scores in (map(Tensor, image) for image in data.detections()):
        found, scores = found[scores > 0.5], scores[scores > 0.5]
        found, count = found[ops.argsort(scores, descending=True)], 0
        while len(found) > 1:
            best, others, count = found[0], found[1:], count + 1
            sides = (ops.minimum(best[2:], others[:, 2:]) - ops.maximum(best[:2], others[:, :2])).clamp(min=0)
            shared, areas = sides[:, 0] * sides[:, 1], (found[:, 2] - found[:, 0]) * (found[:, 3] - found[:, 1])
            is_apart = shared / (areas[0] + areas[1:] - shared) < 0.3
            found = others[is_apart] if is_apart.any() else []
        counts.append(count + len(found))
    return counts


def graphs():
    layers = filled(nn.CellList([nn.Dense(64, 64), nn.Dense(64, 64), nn.Dense(64, 4)]))

    def loss_of(x, sources, targets, labels):
        degrees = ops.unsorted_segment_sum(ops.ones(len(targets)), targets, len(x)).expand_dims(1) + 1
        for layer in layers[:2]:
            x = ops.relu(layer((x + ops.unsorted_segment_sum(x[sources], targets, len(x))) / degrees))
        return ops.cross_entropy(layers[2](x), labels.astype(ms.int32))

    step = trainer(layers, loss_of)
    return [step(*graph) for graph in data.graphs()]


def recurrent():
    words, lstm, head = nn.Embedding(data.VOCABULARY, 128), nn.LSTM(128, 128, batch_first=True), nn.Dense(128, 4)

    def loss_of(tokens, _, labels):
        return ops.cross_entropy(head(lstm(words(tokens))[0].mean(1)), labels.astype(ms.int32))

    step = trainer(filled(nn.CellList([words, lstm, head])), loss_of)
    return [step(*batch) for batch in data.sentences(100)]


def images():
    layers = []
    for inputs, outputs, stride in (3, 32, 2), (32, 64, 2), (64, 64, 1), (64, 128, 2), (128, 128, 1):
        layers += [nn.Conv2d(inputs, outputs, 3, stride, "pad", 1), nn.BatchNorm2d(outputs), nn.ReLU()]
    net = filled(nn.SequentialCell(*layers, nn.MaxPool2d(2, 2), nn.Conv2d(128, 5, 1)))
    return [float(net(Tensor(image)).mean()) for image in data.images()]


def first_step():
    weights = [ms.Parameter(Tensor(data.weight(n, (8 + n % 20, 16))), name=f"weight{n}") for n in range(400)]
    nn.Adam(weights, 1e-3)(tuple(ops.ones_like(weight) for weight in weights))
    return [float(weights[-1].sum())]


def language_model():
    import transformers
    from mindone.transformers import AutoModelForCausalLM

    model = AutoModelForCausalLM.from_pretrained(data.LANGUAGE_MODEL, dtype=ms.float32)
    ids = Tensor(
        transformers.AutoTokenizer.from_pretrained(data.LANGUAGE_MODEL)(data.PROMPT, return_tensors="np").input_ids
    )
    options = {"max_new_tokens": 64, "min_new_tokens": 64, "do_sample": False}
    return lambda: model.generate(input_ids=ids, attention_mask=ops.ones_like(ids), **options)[0].tolist()
