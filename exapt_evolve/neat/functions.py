"""neat-python's activation and aggregation functions, compiled."""

import math

from exapt_envs.compiled import kernel, uncounted
from exapt_envs.spaces import Floats

ACTIVATIONS = (
    *("tanh", "sigmoid", "identity", "relu", "clamped", "sin", "gauss", "abs", "hat"),
    *("square", "cube", "elu", "lelu", "selu", "softplus", "inv", "log", "exp"),
)
TANH, SIGMOID, IDENTITY, RELU, CLAMPED, SIN, GAUSS, ABS, HAT = range(9)
SQUARE, CUBE, ELU, LELU, SELU, SOFTPLUS, INV, LOG, EXP = range(9, 18)
FROM_0_TO_1 = (SIGMOID, GAUSS, HAT)

AGGREGATIONS = ("sum", "product", "max", "min", "maxabs", "median", "mean")
SUM, PRODUCT, MAX, MIN, MAXABS, MEDIAN, MEAN = range(7)

_SELU_SCALE, _SELU_ALPHA = 1.0507009873554805, 1.6732632423543772


@kernel
def _within(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))


@kernel
def activate(function: int, z: float) -> float:
    if function == TANH:
        return math.tanh(2.5 * z)
    if function == SIGMOID:
        return 1 / (1 + math.exp(-_within(5 * z, 60.0)))
    if function == IDENTITY:
        return z
    if function == RELU:
        return z if z > 0 else 0.0
    if function == CLAMPED:
        return _within(z, 1.0)
    if function == SIN:
        return math.sin(_within(5 * z, 60.0))
    if function == GAUSS:
        return math.exp(-5 * _within(z, 3.4) ** 2)
    if function == ABS:
        return abs(z)
    if function == HAT:
        return max(0.0, 1 - abs(z))
    if function == SQUARE:
        return z * z
    if function == CUBE:
        return z * z * z
    if function == ELU:
        return z if z > 0 else math.exp(z) - 1
    if function == LELU:
        return z if z > 0 else 0.005 * z
    if function == SELU:
        return _SELU_SCALE * z if z > 0 else _SELU_SCALE * _SELU_ALPHA * (math.exp(z) - 1)
    if function == SOFTPLUS:
        return 0.2 * math.log(1 + math.exp(_within(5 * z, 60.0)))
    if function == INV:
        return 1 / z if z != 0 else 0.0
    if function == LOG:
        return math.log(max(1e-7, z))
    return math.exp(_within(z, 60.0))


@uncounted
def _median(terms: Floats, count: int) -> float:
    for end in range(1, count):
        place = end
        while place > 0 and terms[place] < terms[place - 1]:
            terms[place], terms[place - 1] = terms[place - 1], terms[place]
            place -= 1
    return float(terms[(count - 1) // 2] + terms[count // 2]) / 2


@uncounted
def aggregate(function: int, terms: Floats, count: int) -> float:
    """Combine the first `count` terms, which it may reorder."""
    if count == 0:
        return 1.0 if function == PRODUCT else 0.0
    if function == MEDIAN:
        return _median(terms, count)
    result = terms[0]
    for index in range(1, count):
        term = terms[index]
        if function in (SUM, MEAN):
            result += term
        elif function == PRODUCT:
            result *= term
        elif function == MAXABS:
            result = term if abs(term) > abs(result) else result
        else:
            result = max(result, term) if function == MAX else min(result, term)
    return float(result / count if function == MEAN else result)
