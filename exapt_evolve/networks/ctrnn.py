"""The continuous-time recurrent neural network, stepped once for each action.

Each neuron's potential u moves by (-u + input) / tau, and its output is tanh(u - threshold).
"""

from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from exapt_envs.compiled import entry, kernel, uncounted
from exapt_envs.spaces import Floats
from exapt_evolve.networks.ports import Network, Ports, checked, reading, sensed, write_action


class Wiring(NamedTuple):
    """A network's parameters. Arrays have shape (neurons,) unless stated."""

    senses: Floats  # (inputs, neurons) weights, with no rows if the network senses nothing
    weights: Floats  # (senders, neurons); only the first `senders` neurons feed others
    threshold: Floats
    time_constant: Floats  # in steps, and at least 1
    kick: Floats  # added to each neuron's input on the first step
    motors: Floats  # (outputs,) the neuron behind each output, or -1 for an output that stays 0


class Brain(NamedTuple):
    wiring: Wiring
    spans: Floats  # (senders // 4, 2) the neurons that each four rows of `weights` reach
    readout: Floats
    inputs: Floats
    potential: Floats
    current: Floats
    output: Floats
    squashed: Floats  # (outputs,) the motor neurons' outputs
    raw: Floats  # (outputs,) and the same before tanh


_DOUBLINGS = 5
_VECTOR = 16  # spans are whole vectors of float32s, since a remainder is added one by one


@kernel
def tanh(x: float) -> float:
    """Good to 1e-13, and unlike the C library's it compiles to vector instructions.

    Lambert's continued fraction gives tanh(x / 32) as a ratio, whose angle is then doubled.
    """
    small = max(-20.0, min(20.0, x)) / 2**_DOUBLINGS
    square = small * small
    above = small * (135135 + square * (17325 + square * (378 + square))) * (1 / 135135)
    below = (135135 + square * (62370 + square * (3150 + square * 28))) * (1 / 135135)
    for _ in range(_DOUBLINGS):
        above, below = 2 * above * below, above * above + below * below
    return above / below


@uncounted
def _feed_odd(current: Floats, weights: Floats, signals: Floats) -> int:
    """Add the first rows, so as to leave a multiple of four, and say how many they were."""
    odd = len(weights) % 4
    for row in range(odd):
        signal = signals[row]
        for neuron in range(len(current)):
            current[neuron] += weights[row, neuron] * signal
    return odd


@uncounted
def _feed_four(current: Floats, weights: Floats, signals: Floats, row: int, span: Any) -> None:
    """Four rows to a pass saves most of the stores."""
    a, b, c, d = signals[row], signals[row + 1], signals[row + 2], signals[row + 3]
    for neuron in range(np.uint64(span[0]), np.uint64(span[1])):
        pair = weights[row, neuron] * a + weights[row + 1, neuron] * b
        current[neuron] += pair + (weights[row + 2, neuron] * c + weights[row + 3, neuron] * d)


@uncounted
def feed(current: Floats, weights: Floats, signals: Floats) -> None:
    """Add each row of `weights` times its signal."""
    for row in range(_feed_odd(current, weights, signals), len(weights), 4):
        _feed_four(current, weights, signals, row, (0, len(current)))


@uncounted
def _feed_back(brain: Brain) -> None:
    """`feed` the neurons' outputs, passing over the zeros that fill a modular network's weights."""
    current, weights = brain.current, brain.wiring.weights
    odd = _feed_odd(current, weights, brain.output)
    for four in range(len(brain.spans)):
        _feed_four(current, weights, brain.output, odd + 4 * four, brain.spans[four])


@kernel
def _find_spans(weights: Floats, spans: Floats) -> None:
    senders, neurons = weights.shape
    for four in range(len(spans)):
        row, first, stop = senders % 4 + 4 * four, neurons, 0
        for sender in range(row, row + 4):
            for neuron in range(neurons):
                linked = weights[sender, neuron] != 0
                first = min(first, neuron if linked else neurons)
                stop = max(stop, neuron + 1 if linked else 0)
        spans[four, 0] = first // _VECTOR * _VECTOR
        spans[four, 1] = min(-(-stop // _VECTOR) * _VECTOR, neurons)


@uncounted
def _fire(brain: Brain) -> None:
    for neuron in range(len(brain.output)):
        brain.output[neuron] = tanh(brain.potential[neuron] - brain.wiring.threshold[neuron])


@uncounted
def _think(brain: Brain, observation: Floats) -> None:
    wiring, potential, current = brain.wiring, brain.potential, brain.current
    for sense in range(len(wiring.senses)):
        brain.inputs[sense] = sensed(observation[sense])
    feed(current, wiring.senses, brain.inputs)
    _feed_back(brain)
    for neuron in range(len(potential)):
        potential[neuron] += (current[neuron] - potential[neuron]) / wiring.time_constant[neuron]
        current[neuron] = 0
    _fire(brain)
    for port, neuron in enumerate(wiring.motors):
        if neuron >= 0:
            brain.squashed[port] = brain.output[neuron]
            brain.raw[port] = potential[neuron] - wiring.threshold[neuron]


@uncounted
def _control(brain: Brain, observation: Floats, action: Floats) -> None:
    _think(brain, observation)
    write_action(brain.readout, brain.squashed, brain.raw, action)


@entry
def _wake(brain: Brain) -> None:
    _find_spans(brain.wiring.weights, brain.spans)
    _fire(brain)


class CTRNN(Network):
    """A network with any wiring. The encodings' agents derive theirs from their genes."""

    kind: ClassVar[str] = "ctrnn"

    def __init__(self, ports: Ports, wiring: Wiring) -> None:
        self.ports, self._wiring = ports, _checked_wiring(ports, wiring)

    @property
    def wiring(self) -> Wiring:
        return self._wiring

    @property
    def controller(self) -> Callable[..., None]:
        return _control

    @staticmethod
    def is_blind(brain: Brain) -> bool:
        """Whether this brain never reads its observation."""
        return not len(brain.inputs)

    def new_brain(self) -> Brain:
        wiring = self.wiring
        potential, output = np.zeros((2, len(wiring.kick)), np.float32)
        squashed, raw = np.zeros((2, len(wiring.motors)), np.float32)
        inputs, current = np.zeros(len(wiring.senses), np.float32), wiring.kick.copy()
        spans, readout = np.empty((len(wiring.weights) // 4, 2), np.int64), self.ports.readout
        brain = Brain(wiring, spans, readout, inputs, potential, current, output, squashed, raw)
        _wake(brain)
        return brain

    def outputs(self, observations: Floats) -> Floats:
        """Shape (steps, neurons): every neuron's output, as a fresh network meets these."""
        twin = CTRNN(self.ports, self.wiring)
        trace = np.empty((len(observations), len(twin.wiring.kick)), np.float32)
        for step, observation in enumerate(observations):
            twin.act(observation)
            trace[step] = twin._brain.output
        return trace

    def parts(self) -> Iterator[tuple[str, "CTRNN"]]:
        for label, neurons in self._neuron_groups():
            yield label, self.without(neurons)

    def without(self, neurons: Any) -> "CTRNN":
        """The network with these neurons silent."""
        wiring = self.wiring
        silent = np.isin(np.arange(len(wiring.weights)), neurons)
        weights = np.where(silent[:, None], 0, wiring.weights)
        motors = np.where(np.isin(wiring.motors, neurons), -1, wiring.motors)
        return CTRNN(self.ports, wiring._replace(weights=weights, motors=motors))

    def _neuron_groups(self) -> Iterator[tuple[str, Any]]:
        ports = {neuron: port for port, neuron in enumerate(self.wiring.motors.tolist())}
        for neuron in range(len(self.wiring.kick)):
            yield f"output {ports[neuron]}" if neuron in ports else f"neuron {neuron}", [neuron]

    def to_data(self) -> dict[str, Any]:
        arrays = {name: values.tolist() for name, values in self.wiring._asdict().items()}
        return {"ports": self.ports.to_data(), **arrays}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        with reading("CTRNN"):
            wiring = Wiring(*(data[name] for name in Wiring._fields))
            return cls(Ports.from_data(data["ports"]), wiring)


def _checked_wiring(ports: Ports, wiring: Wiring) -> Wiring:
    neurons = len(wiring.threshold)
    shapes = {
        "senses": (ports.inputs if len(wiring.senses) else 0, neurons),
        "weights": (min(len(wiring.weights), neurons), neurons),
        **dict.fromkeys(("threshold", "time_constant", "kick"), (neurons,)),
    }
    arrays = {n: checked(n, getattr(wiring, n), shape, np.float32) for n, shape in shapes.items()}
    sound = Wiring(**arrays, motors=checked("motors", wiring.motors, (ports.outputs,), np.int64))
    if (sound.time_constant < 1).any():
        raise ValueError("a time constant must be at least 1 step")
    if ((sound.motors < -1) | (sound.motors >= neurons)).any():
        raise ValueError(f"motors must name neurons from 0 to {neurons - 1}, or be -1")
    return sound
