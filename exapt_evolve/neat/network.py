"""A NEAT genome as an agent."""

import math
from collections.abc import Callable, Iterator
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any, ClassVar, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from pydantic import TypeAdapter

from exapt_envs.compiled import uncounted
from exapt_envs.spaces import Floats
from exapt_evolve.neat.functions import ACTIVATIONS, AGGREGATIONS, FROM_0_TO_1, activate, aggregate
from exapt_evolve.networks.ports import Network, Ports, reading, sensed, write_action

Dynamics: TypeAlias = Literal["feed-forward", "recurrent", "ctrnn"]


class Node(NamedTuple):
    key: int  # outputs count from 0, and hidden nodes follow; input i has the key -1 - i
    bias: float
    response: float
    activation: str
    aggregation: str
    time_constant: float


class Link(NamedTuple):
    source: int
    target: int
    weight: float
    enabled: bool
    innovation: int


# One node's update. Values are kept in slots: the inputs, then the outputs, then hidden nodes.
UPDATE = np.dtype(
    [
        *((name, np.int64) for name in ("slot", "start", "count", "activation", "aggregation")),
        *((name, np.float64) for name in ("bias", "response", "rate")),
        ("from_0_to_1", np.bool_),
    ],
    align=True,
)
FEED = np.dtype([("slot", np.uint64), ("weight", np.float64)])


class Brain(NamedTuple):
    updates: Floats
    feeds: Floats  # each update's links, from its `start`
    readout: Floats
    values: Floats
    earlier: Floats  # what the links read: the last step's values, or `values` itself
    terms: Floats
    squashed: Floats


@uncounted
def _control(brain: Brain, observation: Floats, action: Floats) -> None:
    values, earlier, inputs = brain.values, brain.earlier, len(observation)
    for slot in range(inputs):
        values[slot] = sensed(observation[slot])
    for slot in range(len(values)):
        earlier[slot] = values[slot]
    for index in range(len(brain.updates)):
        node = brain.updates[index]
        for term in range(node.count):
            feed = brain.feeds[node.start + term]
            brain.terms[term] = earlier[feed.slot] * feed.weight
        total = aggregate(node.aggregation, brain.terms, node.count)
        value = activate(node.activation, node.bias + node.response * total)
        if node.rate < 1:
            value = values[node.slot] + node.rate * (value - values[node.slot])
        values[node.slot] = value
        if node.slot - inputs < len(brain.squashed):
            brain.squashed[node.slot - inputs] = 2 * value - 1 if node.from_0_to_1 else value
    write_action(brain.readout, brain.squashed, values[inputs:], action)


class NeatNetwork(Network):
    """Gives the outputs of neat-python's feed-forward and recurrent networks.

    As a CTRNN, a node's value closes on the recurrent one's with its time constant, for
    `time_step` at each action.
    """

    kind: ClassVar[str] = "neat"

    def __init__(
        self,
        ports: Ports,
        nodes: list[Node],
        links: list[Link],
        dynamics: Dynamics,
        time_step: float = 1.0,
    ) -> None:
        self.ports, self.nodes, self.links = ports, nodes, links
        self.dynamics, self.time_step = dynamics, time_step

    @property
    def controller(self) -> Callable[..., None]:
        return _control

    @property
    def behaviour_key(self) -> tuple[bytes, ...]:
        updates, feeds, _ = self._program
        fields = (updates[name].tobytes() for name in UPDATE.names or ())  # without the padding
        return self.dynamics.encode(), feeds.tobytes(), *fields

    @property
    def outputs(self) -> Floats:
        """The output nodes' values after the last `act`."""
        return self._brain.values[self.ports.inputs :][: self.ports.outputs].copy()

    def new_brain(self) -> Brain:
        updates, feeds, slots = self._program
        values = np.zeros(slots)
        earlier = values if self.dynamics == "feed-forward" else np.zeros(slots)
        terms, squashed = np.empty(len(feeds)), np.zeros(self.ports.outputs)
        return Brain(updates, feeds, self.ports.readout, values, earlier, terms, squashed)

    def parts(self) -> Iterator[tuple[str, "NeatNetwork"]]:
        """Each node that matters, made silent, and each input that matters, cut off."""
        sources = self._sources()
        used = {link.source for links in sources.values() for link in links}
        for key in sorted(used | sources.keys(), key=lambda key: (key < 0, abs(key))):
            links = [link for link in self.links if key not in (link.source, link.target)]
            quiet = Node(key, 0.0, 0.0, "identity", "sum", 1.0)
            nodes = [quiet if node.key == key else node for node in self.nodes]
            label = f"{'output' if key < self.ports.outputs else 'node'} {key}"
            silenced = NeatNetwork(self.ports, nodes, links, self.dynamics, self.time_step)
            yield f"input {-1 - key}" if key < 0 else label, silenced

    def to_data(self) -> dict[str, Any]:
        return {
            "ports": self.ports.to_data(),
            "dynamics": self.dynamics,
            "time_step": self.time_step,
            "nodes": list(map(list, self.nodes)),
            "links": list(map(list, self.links)),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        with reading("NEAT network"):
            stored = TypeAdapter(tuple[list[Node], list[Link], Dynamics, float]).validate_python(
                [data[name] for name in ("nodes", "links", "dynamics", "time_step")]
            )
            network = cls(Ports.from_data(data["ports"]), *stored)
            network.check()
            return network

    def check(self) -> None:
        """Raise `ValueError` for genes that make no network."""
        keys, inputs = {node.key for node in self.nodes}, range(-self.ports.inputs, 0)
        if len(keys) < len(self.nodes) or min(keys, default=0) < 0:
            raise ValueError("node keys must be distinct, and not negative")
        if not keys >= set(range(self.ports.outputs)):
            raise ValueError(f"it needs {self.ports.outputs} output nodes")
        for link in self.links:
            joined = link.target in keys and (link.source in keys or link.source in inputs)
            if not (joined and math.isfinite(link.weight)):
                raise ValueError(f"{link} needs two nodes and a finite weight")
        for node in self.nodes:
            known = node.activation in ACTIVATIONS and node.aggregation in AGGREGATIONS
            if not (known and math.isfinite(node.bias + node.response + node.time_constant)):
                raise ValueError(f"{node} needs finite numbers, and functions of neat-python's")
        if not 0 < self.time_step < math.inf:
            raise ValueError("the time step must be positive")
        self.new_brain()  # which refuses a feed-forward network with a cycle

    def _sources(self) -> dict[int, list[Link]]:
        """The enabled links into each node that an output depends on."""
        into: dict[int, list[Link]] = {node.key: [] for node in self.nodes}
        for link in self.links:
            if link.enabled:
                into[link.target].append(link)
        needed = {key: into[key] for key in range(self.ports.outputs)}
        pending = list(needed)
        while pending:
            for link in into[pending.pop()]:
                if link.source >= 0 and link.source not in needed:
                    needed[link.source] = into[link.source]
                    pending.append(link.source)
        return needed

    @cached_property
    def _program(self) -> tuple[Floats, Floats, int]:
        """The updates in order, their feeds, and the number of slots."""
        sources, nodes = self._sources(), {node.key: node for node in self.nodes}
        slots = {key: self.ports.inputs + index for index, key in enumerate(sources)}
        if self.dynamics == "feed-forward":
            needs = {
                key: [k.source for k in links if k.source >= 0] for key, links in sources.items()
            }
            order = list(TopologicalSorter(needs).static_order())
        else:
            order = [key for key in sources if sources[key]]  # a node with no links stays at 0
        updates: list[tuple[Any, ...]] = []
        feeds: list[tuple[int, float]] = []
        for node in map(nodes.__getitem__, order):
            links, activation = sources[node.key], ACTIVATIONS.index(node.activation)
            place = slots[node.key], len(feeds), len(links)
            functions = activation, AGGREGATIONS.index(node.aggregation)
            numbers = node.bias, node.response, self._rate(node)
            updates.append((*place, *functions, *numbers, activation in FROM_0_TO_1))
            feeds += [(slots.get(link.source, -1 - link.source), link.weight) for link in links]
        return np.array(updates, UPDATE), np.array(feeds, FEED), self.ports.inputs + len(slots)

    def _rate(self, node: Node) -> float:
        """The share of the gap that one step closes. This is exact, so no step is too long."""
        if self.dynamics != "ctrnn" or node.time_constant <= 0:
            return 1.0
        return -math.expm1(-self.time_step / node.time_constant)
