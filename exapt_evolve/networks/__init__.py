"""Neural networks: one compiled CTRNN with two encodings, and a perceptron."""

from exapt_evolve.networks.ctrnn import CTRNN, Wiring
from exapt_evolve.networks.direct import DirectCTRNN, DirectEncoding
from exapt_evolve.networks.perceptron import Perceptron
from exapt_evolve.networks.ports import Ports

__all__ = ["CTRNN", "DirectCTRNN", "DirectEncoding", "Perceptron", "Ports", "Wiring"]
