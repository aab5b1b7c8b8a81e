"""The jobs as plain PyTorch programs."""

import data
import numpy as np
import torch
from torch import nn, tensor
from torch.nn import functional

if torch.version.cuda and torch.cuda.device_count():  # counting does not start CUDA, which belongs to the job's time
    torch.set_default_device("cuda")


@torch.no_grad()
def filled(net):
    matrices = [parameter for parameter in net.parameters() if parameter.ndim > 1]
    for number, parameter in enumerate(matrices):
        parameter.copy_(tensor(data.weight(number, parameter.shape)))
    for name, parameter in net.named_parameters():
        if "bias" in name:
            parameter.zero_()
    return net


def trainer(net, loss_of, rate=1e-3):
    optimizer = torch.optim.Adam(net.parameters(), rate)

    def step(*batch):
        optimizer.zero_grad()
        loss = loss_of(*map(tensor, batch))
        loss.backward()
        optimizer.step()
        return loss.item()

    return step


class Block(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.norms = nn.ModuleList([nn.LayerNorm(width) for _ in range(2)])
        self.qkv, self.out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x, cache):
        q, k, v = self.qkv(self.norms[0](x)).reshape(1, 1, 24, -1).transpose(1, 2).split(8, 1)
        if cache is not None:
            k, v = torch.cat([cache[0], k], 2), torch.cat([cache[1], v], 2)
        weights = (q @ k.transpose(2, 3) / 8).softmax(-1)
        x = x + self.out((weights @ v).transpose(1, 2).reshape(1, 1, -1))
        return x + self.down(functional.gelu(self.up(self.norms[1](x)))), (k, v)


@torch.no_grad()
def decoder(count=96):
    blocks = [Block(512) for _ in range(6)]
    words, places, head = nn.Embedding(data.VOCABULARY, 512), nn.Embedding(512, 512), nn.Linear(512, data.VOCABULARY)
    filled(nn.ModuleList([words, places, *blocks, head]))
    tokens, caches = [1], [None] * 6
    for place in range(count):
        x = words(tensor([tokens[-1:]])) + places(tensor([[place]]))
        for number, block in enumerate(blocks):
            x, caches[number] = block(x, caches[number])
        tokens.append(int(head(x).argmax()))
    return tokens


def ragged():
    layers = [nn.TransformerEncoderLayer(256, 4, 1024, dropout=0.0, batch_first=True) for _ in range(3)]
    words, head = nn.Embedding(data.VOCABULARY, 256), nn.Linear(256, 4)
    net = filled(nn.ModuleList([words, *layers, head]))

    def loss_of(tokens, is_padding, labels):
        x = words(tokens)
        for layer in layers:
            x = layer(x, src_key_padding_mask=is_padding)
        kept = (~is_padding).float().unsqueeze(2)
        return functional.cross_entropy(head((x * kept).sum(1) / kept.sum(1)), labels)

    step = trainer(net, loss_of, 1e-4)
    return [step(*batch) for batch in data.sentences(40)]


def policy():
    net = filled(nn.Sequential(nn.Linear(8, 64), nn.Tanh(), nn.Linear(64, 64), nn.Tanh(), nn.Linear(64, 2)))

    def loss_of(observations, actions, returns):
        chosen = net(observations).log_softmax(-1).gather(1, actions.unsqueeze(1)).squeeze(1)
        return -(chosen * (returns - returns.mean()) / returns.std()).mean()

    step, losses = trainer(net, loss_of), []
    for observations, draws, returns in data.episodes():
        rows = zip(observations, draws, strict=True)
        with torch.no_grad():
            actions = [int(net(tensor(row[None])).softmax(-1)[0, 0].item() < draw) for row, draw in rows]
        losses.append(step(observations, np.array(actions), returns))
    return losses


def boxes():
    counts = []
    for found, scores in (map(tensor, image) for image in data.detections()):
        found, scores = found[scores > 0.5], scores[scores > 0.5]
        found, count = found[scores.argsort(descending=True)], 0
        while len(found) > 1:
            best, others, count = found[0], found[1:], count + 1
            sides = (torch.minimum(best[2:], others[:, 2:]) - torch.maximum(best[:2], others[:, :2])).clamp(min=0)
            shared, areas = sides[:, 0] * sides[:, 1], (found[:, 2] - found[:, 0]) * (found[:, 3] - found[:, 1])
            is_apart = shared / (areas[0] + areas[1:] - shared) < 0.3
            found = others[is_apart] if is_apart.any() else []
        counts.append(count + len(found))
    return counts


def graphs():
    layers = filled(nn.ModuleList([nn.Linear(64, 64), nn.Linear(64, 64), nn.Linear(64, 4)]))

    def loss_of(x, sources, targets, labels):
        degrees = torch.ones(len(x)).index_add(0, targets, torch.ones(len(targets))).unsqueeze(1)
        for layer in layers[:2]:
            x = layer(x.index_add(0, targets, x[sources]) / degrees).relu()
        return functional.cross_entropy(layers[2](x), labels)

    step = trainer(layers, loss_of)
    return [step(*graph) for graph in data.graphs()]


def recurrent():
    words, lstm, head = nn.Embedding(data.VOCABULARY, 128), nn.LSTM(128, 128, batch_first=True), nn.Linear(128, 4)

    def loss_of(tokens, _, labels):
        return functional.cross_entropy(head(lstm(words(tokens))[0].mean(1)), labels)

    step = trainer(filled(nn.ModuleList([words, lstm, head])), loss_of)
    return [step(*batch) for batch in data.sentences(100)]


@torch.no_grad()
def images():
    layers = []
    for inputs, outputs, stride in (3, 32, 2), (32, 64, 2), (64, 64, 1), (64, 128, 2), (128, 128, 1):
        layers += [nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs), nn.ReLU()]
    net = filled(nn.Sequential(*layers, nn.MaxPool2d(2, 2), nn.Conv2d(128, 5, 1, bias=False))).eval()
    return [net(tensor(image)).mean().item() for image in data.images()]


def first_step():
    weights = [nn.Parameter(tensor(data.weight(n, (8 + n % 20, 16)))) for n in range(400)]
    optimizer = torch.optim.Adam(weights, 1e-3)
    for weight in weights:
        weight.grad = torch.ones_like(weight)
    optimizer.step()
    return [weights[-1].sum().item()]


def language_model():
    import transformers

    model = transformers.AutoModelForCausalLM.from_pretrained(data.LANGUAGE_MODEL, dtype=torch.float32)
    ids = transformers.AutoTokenizer.from_pretrained(data.LANGUAGE_MODEL)(data.PROMPT, return_tensors="pt").input_ids
    options = {"max_new_tokens": 64, "min_new_tokens": 64, "do_sample": False}
    return lambda: model.generate(input_ids=ids, attention_mask=torch.ones_like(ids), **options)[0].tolist()
