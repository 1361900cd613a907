"""Neural networks: one compiled CTRNN with two encodings, and NEAT's networks."""

from exapt_evolve.networks.ctrnn import CTRNN, Wiring
from exapt_evolve.networks.direct import DirectCTRNN, DirectEncoding
from exapt_evolve.networks.ports import Ports

__all__ = ["CTRNN", "DirectCTRNN", "DirectEncoding", "Ports", "Wiring"]
