"""Train a graph convolutional network on a sparse adjacency matrix, to find the communities of a random graph."""

import numpy as np
from scipy import sparse

import msjax as ms
from msjax import CSRTensor, Tensor, nn, ops

NODES, COMMUNITIES, EDGES, LABELLED = 2000, 4, 12_000, 200


def random_graph():
    """Most edges join one community. A node's own features say little about which, so neighbours must help."""
    random = np.random.default_rng(0)
    labels = np.arange(NODES) % COMMUNITIES
    sources, targets = random.integers(NODES, size=(2, EDGES))
    targets = np.where(random.random(EDGES) < 0.8, targets - labels[targets] + labels[sources], targets)
    edges = sparse.coo_array((np.ones(EDGES), (sources, targets)), shape=(NODES, NODES))
    features = np.eye(COMMUNITIES, 16)[labels] + random.standard_normal((NODES, 16))
    adjacency = CSRTensor.from_scipy(edges + edges.T + sparse.eye_array(NODES)).astype(ms.float32)
    return adjacency, Tensor(features, ms.float32), Tensor(labels)


class GCN(nn.Cell):
    def __init__(self, adjacency):
        super().__init__()
        root_degrees = ops.sqrt(adjacency.sum(1))
        self.adjacency = adjacency / root_degrees / root_degrees.T
        self.hidden, self.output = nn.Dense(16, 32), nn.Dense(32, COMMUNITIES)
        self.dropout = nn.Dropout(p=0.3)

    def construct(self, x):
        x = self.dropout(ops.relu(self.adjacency.mm(self.hidden(x))))
        return self.adjacency.mm(self.output(x))


def main():
    ms.set_context(mode=ms.GRAPH_MODE)
    ms.set_seed(0)
    adjacency, features, labels = random_graph()
    net = GCN(adjacency)
    with_loss = nn.WithLossCell(net, lambda logits, labels: ops.cross_entropy(logits[:LABELLED], labels))
    step = nn.TrainOneStepCell(with_loss, nn.Adam(net.trainable_params(), 0.01, weight_decay=5e-4)).set_train()
    for _ in range(100):
        step(features, labels[:LABELLED])
    right = net.set_train(False)(features).argmax(1) == labels
    print(f"Accuracy on the unlabelled nodes: {right[LABELLED:].asnumpy().mean():.1%}")


if __name__ == "__main__":
    main()
