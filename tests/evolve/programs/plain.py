"""Trees as nested tuples and a recursive interpreter, and a way to run operators from Python."""

import math

import numpy as np

from exapt_envs.compiled import join
from exapt_envs.compiled.rng import new_rng
from exapt_evolve.programs import operations as op
from exapt_evolve.programs.general import ARITHMETIC, FURTHER_MATHEMATICS, RANDOM_CONSTANT
from exapt_evolve.programs.primitives import Primitive, PrimitiveSet
from exapt_evolve.programs.text import labels, parse, to_text

X, Y, MEMORY, SHARED = range(4)
EVERYTHING = PrimitiveSet(
    [
        RANDOM_CONSTANT,
        *ARITHMETIC,
        *FURTHER_MATHEMATICS,
        Primitive("x", op.INPUT, X),
        Primitive("y", op.INPUT, Y),
        Primitive("two", op.SYMBOL, 2),
        Primitive("badd", op.BOUNDED_ADD),
        Primitive("bsub", op.BOUNDED_SUBTRACT),
        Primitive("bdiv", op.BOUNDED_DIVIDE),
        Primitive("wave", op.WAVE, Y),
        Primitive("m", op.RECALL, MEMORY),
        Primitive("set", op.STORE, MEMORY),
        Primitive("count", op.SENSE, 0, 0),
        Primitive("tick", op.ACT, 1, 0),
        Primitive("push", op.ACT, 2, 1),
        Primitive("push2", op.ACT, 3, 2),
        Primitive("do", op.SEQUENCE),
        Primitive("ifneg", op.IF_NEGATIVE),
        Primitive("ifeq", op.IF_EQUAL),
        Primitive("ifpast", op.IF_SENSE, 4),
    ]
)


def tree(text):
    return parse(text, EVERYTHING)


def text(nodes):
    return to_text(nodes, EVERYTHING)


def nested(nodes, primitives=EVERYTHING):
    """Reads only names and arities, and so is independent of the stored sizes."""
    items = iter(zip(labels(nodes, primitives), nodes["arity"].tolist(), strict=True))

    def read():
        name, arity = next(items)
        return (name, *[read() for _ in range(arity)])

    whole = read()
    assert next(items, None) is None
    return whole


def size(node):
    return 1 + sum(map(size, node[1:]))


def depth(node):
    return 1 + max(map(depth, node[1:]), default=0)


def clip(value):
    return -1.0 if math.isnan(value) else float(np.clip(value, -1, 1))


CALCULATIONS = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "*": lambda a, b: a * b,
    "/": lambda a, b: 1.0 if b == 0 else a / b,
    "badd": lambda a, b: clip(a + b),
    "bsub": lambda a, b: clip(a - b),
    "bdiv": lambda a, b: clip(a / (b if not abs(b) < 1e-5 else -1e-5 if b < 0 else 1e-5)),
    "neg": lambda a: -a,
    "ssqr": lambda a: math.copysign(a * a, a),
    "ssqrt": lambda a: -math.sqrt(-a) if a < 0 else math.sqrt(a),
    "sin": lambda a: math.sin(a) if math.isfinite(a) else math.nan,
    "cos": lambda a: math.cos(a) if math.isfinite(a) else math.nan,
    "tanh": math.tanh,
    "exp": lambda a: math.inf if a > 709.78 else math.exp(a),
    "log": lambda a: math.log(abs(a)) if a else 0.0,
    "do": lambda a, b: b,
}


class Machine:
    """A world that lists its acts."""

    def __init__(self, x, y):
        self.values, self.acts = {"x": x, "y": y, "two": 2.0, "m": 0.0}, []

    def run(self, node):
        name, *children = node
        if name.startswith("if"):
            a, *b = [self.run(child) for child in children[:-2]]
            tests = {"if": not a < 0, "ifneg": a < 0, "ifpast": len(self.acts) > a}
            return self.run(children[-2 if tests.get(name, b == [a] and a == a) else -1])
        arguments = [self.run(child) for child in children]
        if name in CALCULATIONS:
            return CALCULATIONS[name](*arguments)
        if name == "wave":
            return CALCULATIONS["sin"](self.values["y"] + 2 * math.pi * arguments[0])
        if name == "set":
            self.values["m"] = arguments[0]
            return arguments[0]
        if name in ("tick", "push", "push2"):
            self.acts.append(arguments[0] - sum(arguments[1:]) if arguments else 0.5)
        if name in ("tick", "push", "push2", "count"):
            return float(len(self.acts))
        return self.values[name] if name in self.values else float(name)


operator = None  # a placeholder


def _apply(rng, arguments):
    return operator(rng, *arguments)


def outcomes(function, *arguments, draws=400, seed=0):
    """What an operator gives in so many draws."""
    apply, rng = join(_apply, operator=function), new_rng(seed)
    return [apply(rng, arguments) for _ in range(draws)]
