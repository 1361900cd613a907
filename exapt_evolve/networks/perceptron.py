"""A multilayer perceptron, so that a policy trained elsewhere runs and is stored like any other."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from exapt_envs.compiled import kernel
from exapt_envs.spaces import Floats
from exapt_evolve.networks.ctrnn import feed, tanh
from exapt_evolve.networks.ports import Network, Ports, checked, reading, sensed, write_action


class Brain(NamedTuple):
    widths: Floats  # of the inputs and then of each layer
    weights: Floats  # every layer's, end to end
    biases: Floats  # with zeros for the inputs
    readout: Floats
    values: Floats


@kernel
def _control(brain: Brain, observation: Floats, action: Floats) -> None:
    widths, values = brain.widths, brain.values
    for index in range(len(values)):
        values[index] = sensed(observation[index]) if index < widths[0] else brain.biases[index]
    below, start, used = values[: widths[0]], widths[0], 0
    for depth in range(1, len(widths)):
        layer, size = values[start : start + widths[depth]], len(below) * widths[depth]
        feed(layer, brain.weights[used : used + size].reshape(len(below), len(layer)), below)
        if depth < len(widths) - 1:
            for index in range(len(layer)):
                layer[index] = tanh(layer[index])
        below, start, used = layer, start + len(layer), used + size
    write_action(brain.readout, below, below, action)


class Perceptron(Network):
    """Layers of (weights, biases), with tanh between them. Weights have a row for each input.

    The last layer gives a Box's values in their own units, or a score for each discrete choice.
    """

    kind: ClassVar[str] = "perceptron"

    def __init__(self, ports: Ports, layers: Sequence[Sequence[Any]]) -> None:
        self.ports = ports
        self._widths = [ports.inputs, *(len(biases) for _, biases in layers[:-1]), ports.outputs]
        self.layers = [
            (
                checked("weights", weights, (m, n), np.float32),
                checked("biases", biases, (n,), np.float32),
            )
            for (weights, biases), m, n in zip(
                layers, self._widths[:-1], self._widths[1:], strict=True
            )
        ]

    @property
    def controller(self) -> Callable[..., None]:
        return _control

    def new_brain(self) -> Brain:
        weights = np.concatenate([weights.ravel() for weights, _ in self.layers])
        biases = np.concatenate(
            [np.zeros(self.ports.inputs, np.float32), *(b for _, b in self.layers)]
        )
        readout = self.ports.readout.copy()
        readout["centre"], readout["reach"] = 0, 1
        return Brain(np.array(self._widths, np.int64), weights, biases, readout, biases.copy())

    def parts(self) -> Iterator[tuple[str, "Perceptron"]]:
        for depth, (weights, biases) in enumerate(self.layers[1:], 1):
            for neuron in range(len(weights)):
                layers, cut = list(self.layers), weights.copy()
                cut[neuron], layers[depth] = 0, (cut, biases)
                yield f"layer {depth}, neuron {neuron}", Perceptron(self.ports, layers)

    def to_data(self) -> dict[str, Any]:
        layers = [[weights.tolist(), biases.tolist()] for weights, biases in self.layers]
        return {"ports": self.ports.to_data(), "layers": layers}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        with reading("perceptron"):
            return cls(Ports.from_data(data["ports"]), data["layers"])
