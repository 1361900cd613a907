"""The eel's nervous system (Jones et al., 2008): where neurons lie decides how they connect."""

from collections.abc import Iterator
from functools import cache
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from exapt_envs.compiled import entry, kernel
from exapt_envs.eel.anatomy import AXES, BLOCK_LENGTH, BLOCKS, CORNERS, FACES, SECTION, WIDTH
from exapt_envs.eel.tasks import EelSwim
from exapt_envs.spaces import Floats
from exapt_evolve.networks.ctrnn import CTRNN, Wiring
from exapt_evolve.networks.ports import Ports, checked, reading

CLOSENESS, WEAKEST, STRONGEST = 2.0, 1e-4, 20.0  # a weight is CLOSENESS / distance, within these
KICKED = 2  # how many of the head block's interneurons get an input of 1 on the first step
MAX_INTERNEURONS = 60
# How far a link may reach: between interneurons, to or from a motor, and to the next block.
INTER_REACH, MOTOR_REACH, BLOCK_REACH = range(3)
VALUE, SIGMA = range(2)  # the rows of a genome
MOTOR_PLACES = np.column_stack([np.zeros(CORNERS), (SECTION + np.roll(SECTION, -1, axis=0)) / 2])
PORTS = Ports(EelSwim().observation_space, EelSwim().action_space)


class Layout(NamedTuple):
    """Where a genome keeps what. A block's neurons are its interneurons, then its four motors."""

    groups: dict[str, slice]
    low: Floats
    high: Floats
    is_bit: Floats


@cache
def layout(interneurons: int) -> Layout:
    if not KICKED <= interneurons <= MAX_INTERNEURONS:
        raise ValueError(f"a block has {KICKED} to {MAX_INTERNEURONS} interneurons")
    neurons = interneurons + CORNERS
    table = {  # how many genes, and their range
        "x": (interneurons, -BLOCK_LENGTH / 2, BLOCK_LENGTH / 2),
        "y": (interneurons, -WIDTH / 2, WIDTH / 2),
        "z": (interneurons, -WIDTH / 2, WIDTH / 2),
        "threshold": (neurons, -1, 1),
        "time_constant": (neurons, 1, 10),
        "reach": (3, 0.01, 2.5),
        "inhibitory": (neurons, 0, 1),
        "enabled": (CORNERS, 0, 1),
    }
    counts, low, high = zip(*table.values(), strict=True)
    ends = np.cumsum(counts).tolist()
    groups = dict(zip(table, map(slice, [0, *ends], ends), strict=False))
    is_bit = np.arange(ends[-1]) >= groups["inhibitory"].start
    return Layout(groups, np.repeat(low, counts), np.repeat(high, counts), is_bit)


@kernel
def _strength(distance: float, reach: float, inhibitory: float) -> float:
    weight = min(max(CLOSENESS / distance, WEAKEST), STRONGEST) if distance <= reach else 0.0
    return -weight if inhibitory else weight


@entry
def _connect(places: Floats, reach: Floats, inhibitory: Floats, weights: Floats) -> None:
    """Repeat one block's links in every block, and chain each interneuron to its next copy."""
    neurons = len(places)
    interneurons = neurons - CORNERS
    for sender in range(neurons):
        for receiver in range(neurons):
            if sender == receiver or min(sender, receiver) >= interneurons:
                continue
            square = 0.0
            for axis in range(AXES):
                square += (places[sender, axis] - places[receiver, axis]) ** 2
            kind = INTER_REACH if max(sender, receiver) < interneurons else MOTOR_REACH
            weight = _strength(np.sqrt(square), reach[kind], inhibitory[sender])
            for start in range(0, BLOCKS * neurons, neurons):
                weights[start + sender, start + receiver] = weight
    for sender in range(interneurons):
        weight = _strength(BLOCK_LENGTH, reach[BLOCK_REACH], inhibitory[sender])
        for copy in range(sender, (BLOCKS - 1) * neurons, neurons):
            weights[copy, copy + neurons] = weight


class SpatialCTRNN(CTRNN):
    """One small network, repeated in every block. It senses nothing, and runs on one kick.

    `genes` has two rows: each gene's value, and the size of its mutations.
    """

    kind: ClassVar[str] = "spatial-ctrnn"
    ports = PORTS

    def __init__(self, genes: Any, interneurons: int = 6) -> None:
        self.interneurons, self.layout = interneurons, layout(interneurons)
        self.genes = checked("the genes", genes, (2, len(self.layout.low)))
        if ((self.genes[VALUE] < self.layout.low) | (self.genes[VALUE] > self.layout.high)).any():
            raise ValueError("a gene is outside its range")

    def __getitem__(self, group: str) -> Floats:
        """The values of one of `layout.groups`."""
        return self.genes[VALUE, self.layout.groups[group]]

    @property
    def behaviour_key(self) -> bytes:
        return self.genes[VALUE].tobytes()

    @property
    def places(self) -> Floats:
        """Shape (neurons in a block, 3), from the block's centre."""
        places = np.empty((self.interneurons + CORNERS, AXES))
        places[:-CORNERS].T[:] = self["x"], self["y"], self["z"]
        places[-CORNERS:] = MOTOR_PLACES
        return places

    @property
    def enabled(self) -> Floats:
        """Whether the top, right, bottom and left motors move the body."""
        return self["enabled"] > 0

    @property
    def symmetry(self) -> str:
        return symmetry_of(self.enabled)

    @property
    def _neurons(self) -> Floats:
        return np.arange(BLOCKS * (self.interneurons + CORNERS), dtype=np.int64).reshape(BLOCKS, -1)

    @property
    def wiring(self) -> Wiring:
        neurons = self._neurons
        weights = np.zeros((neurons.size, neurons.size), np.float32)
        _connect(self.places, self["reach"], self["inhibitory"], weights)
        threshold, time_constant, kick = np.zeros((3, *neurons.shape), np.float32)
        threshold[:], time_constant[:] = self["threshold"], self["time_constant"]
        kick[0, :KICKED] = 1
        motors = np.where(self.enabled, neurons[:, -CORNERS:], -1)
        return Wiring(
            weights[:0], weights, *map(np.ravel, (threshold, time_constant, kick, motors))
        )

    def _neuron_groups(self) -> Iterator[tuple[str, Any]]:
        labels = [f"interneuron {index}" for index in range(self.interneurons)]
        return zip(labels + [f"{face} motor" for face in FACES], self._neurons.T, strict=True)

    def to_data(self) -> dict[str, Any]:
        return {"interneurons": self.interneurons, "genes": self.genes.tolist()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        with reading("spatial CTRNN"):
            return cls(data["genes"], int(data["interneurons"]))


def symmetry_of(faces: Any) -> str:
    """The name of a set of faces, given as four flags in order round the body."""
    count = int(np.sum(faces))
    if count == 2 and faces[0] == faces[2]:
        return "bilateral"
    return ("none", "single", "adjacent", "three", "radial")[count]
