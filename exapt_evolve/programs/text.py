"""Trees as text, such as `(+ x (* 0.5 x))`. A comment runs from `;` to the end of its line."""

import math
import re
from collections.abc import Iterator

import numpy as np

from exapt_evolve.programs.operations import CONSTANT
from exapt_evolve.programs.primitives import Primitive, PrimitiveSet
from exapt_evolve.programs.tree import MAX_SIZE, NODE, Tree

_TOKEN = re.compile(r";[^\r\n]*|[()]|[^\s();\ufeff]+")
_NUMBER = re.compile(r"[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?", re.IGNORECASE)
_DEEPEST_INDENT = 60
_BINDING = {"+": 0, "-": 0, "*": 1, "/": 1}
_TIGHTEST = 2


def labels(nodes: Tree, primitives: PrimitiveSet) -> list[str]:
    """Each node's name, or its number."""
    kinds = zip(nodes["operation"].tolist(), nodes["slot"].tolist(), strict=True)
    numbers = nodes["content"].view(np.float64).tolist()
    return [
        repr(number) if kind[0] == CONSTANT else primitives.by_kind[kind].name
        for kind, number in zip(kinds, numbers, strict=True)
    ]


def to_text(nodes: Tree, primitives: PrimitiveSet, width: int | None = None) -> str:
    """A line for each tree. Given a `width`, what does not fit is indented over more lines."""
    words, sizes = labels(nodes, primitives), nodes["size"].tolist()
    lengths = np.cumsum([0, *map(len, words)]) + np.cumsum([0, *(1 + 2 * (nodes["arity"] > 0))])
    pieces: list[str] = []
    unclosed: list[tuple[int, bool]] = []  # where each open function ends, and whether it is split
    for point, word in enumerate(words):
        indent = min(2 * len(unclosed), _DEEPEST_INDENT)
        if point:
            pieces.append(" " if unclosed and not unclosed[-1][1] else "\n" + " " * indent)
        end = point + sizes[point]
        if sizes[point] > 1:
            split = width is not None and indent + lengths[end] - lengths[point] > width
            unclosed.append((end, split and (not unclosed or unclosed[-1][1])))
        pieces.append(f"({word}" if sizes[point] > 1 else word)
        while unclosed and unclosed[-1][0] == point + 1:
            pieces.append(")")
            unclosed.pop()
    return "".join(pieces)


def to_formula(nodes: Tree, primitives: PrimitiveSet) -> str:
    """A line for each tree, with arithmetic between its arguments, and six digits to a number."""
    done: list[tuple[str, int]] = []  # each subtree's text, and how tightly it is bound
    for node, word in zip(nodes[::-1], labels(nodes, primitives)[::-1], strict=True):
        arguments = [done.pop() for _ in range(node["arity"])]
        binding = _BINDING.get(word, _TIGHTEST)
        if node["operation"] == CONSTANT:
            word = f"({float(word):.6g})" if word.startswith("-") else f"{float(word):.6g}"
        elif binding < _TIGHTEST:
            (left, left_binding), (right, right_binding) = arguments
            left = f"({left})" if left_binding < binding else left
            right = f"({right})" if right_binding <= binding else right
            word = f"{left} {word} {right}"
        elif arguments:
            word = f"{word}({', '.join(text for text, _ in arguments)})"
        done.append((word, binding))
    return "\n".join(text for text, _ in reversed(done))


def parse(text: str, primitives: PrimitiveSet, trees: int = 1) -> Tree:
    """The nodes of so many trees, end to end. A `ValueError` names the line and the column."""
    if not isinstance(text, str):
        raise ValueError(f"a program must be text, not {type(text).__name__}")
    reader = _Reader(primitives, trees)
    for token in _tokens(text):
        try:
            reader.read(token.group(), token.start())
        except ValueError as error:
            raise ValueError(f"{_place(text, token.start())}: {error}") from None
    if reader.unclosed or reader.opening is not None:
        start = reader.unclosed[-1].start if reader.opening is None else reader.opening
        raise ValueError(f"{_place(text, start)}: this '(' is never closed")
    if reader.roots != trees:
        raise ValueError(f"the program has {reader.roots} tree(s), and needs {trees}")
    return primitives.checked(np.array(reader.nodes, NODE), trees)


def _tokens(text: str) -> Iterator[re.Match[str]]:
    return (token for token in _TOKEN.finditer(text) if not token.group().startswith(";"))


def _place(text: str, offset: int) -> str:
    line, column = text.count("\n", 0, offset) + 1, offset - text.rfind("\n", 0, offset)
    return f"line {line}, column {column}"


class _Call:
    def __init__(self, primitive: Primitive, start: int) -> None:
        self.primitive, self.start, self.arguments = primitive, start, 0


class _Reader:
    def __init__(self, primitives: PrimitiveSet, trees: int) -> None:
        self.primitives, self.trees = primitives, trees
        self.nodes: list[tuple[int, ...]] = []
        self.unclosed: list[_Call] = []
        self.opening: int | None = None  # the place of a '(' that awaits its function
        self.roots = 0

    def read(self, word: str, start: int) -> None:
        if word in "()" and self.opening is not None:
            raise ValueError(f"a function's name must follow '(', not {word!r}")
        if word == "(":
            self.opening = start
        elif word == ")":
            self._close()
        else:
            self._add(word)

    def _close(self) -> None:
        if not self.unclosed:
            raise ValueError("this ')' closes nothing")
        call = self.unclosed.pop()
        name, arity = call.primitive.name, call.primitive.arity
        if call.arguments != arity:
            raise ValueError(f"{name} takes {arity} argument(s), not {call.arguments}")

    def _add(self, word: str) -> None:
        if self.unclosed:
            self.unclosed[-1].arguments += 1
        else:
            self.roots += 1
            if self.roots > self.trees:
                raise ValueError(f"the program should end after {self.trees} tree(s)")
        if len(self.nodes) >= MAX_SIZE * self.roots:
            raise ValueError(f"a tree can have at most {MAX_SIZE:,} nodes")
        primitive, value = self._meaning(word)
        if self.opening is not None:
            self.unclosed.append(_Call(primitive, self.opening))
            self.opening = None
        elif primitive.arity:
            raise ValueError(f"{word} is a function: write ({word} ...)")
        bits = int(np.float64(value).view(np.uint64))
        self.nodes.append((primitive.operation, primitive.arity, primitive.slot, 1, 1, bits))

    def _meaning(self, word: str) -> tuple[Primitive, float]:
        if not _NUMBER.fullmatch(word):
            primitive = self.primitives.find(word[:200])
            if primitive.operation == CONSTANT:
                raise ValueError(f"write a number in place of {word}")
            return primitive, 0.0
        if (CONSTANT, 0) not in self.primitives.by_kind:
            raise ValueError(f"this primitive set has no numbers, so {word:.40} is not allowed")
        value, largest = float(word), self.primitives.largest_constant
        if not math.isfinite(value) or abs(value) > largest:
            raise ValueError(f"{word:.40} is too large: the limit is {min(largest, 1e308):g}")
        return self.primitives.by_kind[CONSTANT, 0], value
