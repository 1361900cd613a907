"""A program as an agent, and a population of programs in one array."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, Self

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from exapt_envs.spaces import Floats
from exapt_envs.task import Task
from exapt_evolve.agents import CompiledAgent
from exapt_evolve.evaluation import Trial
from exapt_evolve.programs.language import Language, find_language
from exapt_evolve.programs.operations import CONSTANT, SYMBOL
from exapt_evolve.programs.text import parse, to_formula, to_text
from exapt_evolve.programs.tree import NODE, Tree

_LABEL_LENGTH = 60


class Program(CompiledAgent):
    """One tree for each of its language's outputs, end to end in `nodes`."""

    kind = "program"

    def __init__(self, language: Language, nodes: Tree) -> None:
        self.language, self.nodes = language, nodes

    @classmethod
    def parse(cls, text: str, language: Language) -> Self:
        return cls(language, parse(text, language.primitives, language.trees))

    def text(self, width: int | None = None) -> str:
        return to_text(self.nodes, self.language.primitives, width)

    def formula(self) -> str:
        """The program in the usual notation of mathematics, for reading."""
        return to_formula(self.nodes, self.language.primitives)

    def pruned(self) -> Self:
        """The same behaviour, without the dead code."""
        return type(self)(self.language, self.language.pruned(self.nodes))

    def parts(self) -> Iterator[tuple[str, Self]]:
        """The pruned program with each subtree in turn replaced by zero, or an idle terminal."""
        primitives, nodes = self.language.primitives, self.pruned().nodes
        terminals = primitives.palette.terminals
        idle = [terminals[terminals["operation"] == operation] for operation in (CONSTANT, SYMBOL)]
        blank = np.concatenate([*idle, terminals])[:1]
        for point, size in enumerate(nodes["size"].tolist()):
            if size == 1 and nodes[point]["operation"] in (CONSTANT, SYMBOL):
                continue
            rest = np.concatenate([nodes[:point], blank, nodes[point + size :]])
            text = to_text(nodes[point : point + min(size, _LABEL_LENGTH)], primitives)
            label = text if len(text) <= _LABEL_LENGTH else f"{text[:_LABEL_LENGTH]}..."
            without = primitives.checked(rest, self.language.trees)
            yield f"node {point}: {label}", type(self)(self.language, without)

    @property
    def size(self) -> int:
        return len(self.nodes)

    @property
    def depth(self) -> int:
        return int(self.nodes["depth"].max())

    @property
    def behaviour_key(self) -> bytes:
        return self.language.pruned(self.nodes).tobytes()

    @property
    def task_options(self) -> Mapping[str, Any] | None:
        return self.language.task_options

    @property
    def controller(self) -> Callable[..., None]:
        return self.language.controller

    @property
    def action_space(self) -> spaces.Space[Any]:
        return self.language.action_space

    @property
    def observation_size(self) -> int:
        return self.language.observation_size

    def new_brain(self) -> Any:
        return self.language.new_brain(self.nodes)

    def act(self, observation: Any) -> Any:
        try:
            return super().act(observation)
        except ValueError as error:
            if self.task_options:
                error.add_note(f"Make the environment with its task_options: {self.task_options}")
            raise

    def to_data(self) -> dict[str, Any]:
        language = self.language
        options = language.model_dump(mode="json")
        return {"language": language.name, "options": options, "text": self.text()}

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        if not isinstance(data, Mapping) or not {"language", "text"} <= data.keys():
            raise ValueError("a stored program needs a 'language' and a 'text'")
        language = find_language(data["language"]).parse(data.get("options", {}))
        return cls.parse(data["text"], language)

    def __str__(self) -> str:
        return self.text(width=100)

    def __repr__(self) -> str:
        return f"<{self.language.name} program of {self.size} nodes>"


class Programs(Sequence[Program]):
    """Program `i` is `nodes[starts[i]:starts[i + 1]]`."""

    __slots__ = ("language", "nodes", "starts")

    def __init__(self, language: Language, nodes: Tree, starts: NDArray[np.int64]) -> None:
        self.language, self.nodes, self.starts = language, nodes, starts

    @classmethod
    def of(cls, language: Language, agents: Sequence[Any]) -> Self:
        for agent in agents:
            if not isinstance(agent, Program):
                raise ValueError(f"expected a tree program, not {type(agent).__name__}")
            theirs = agent.language
            if theirs is not language and theirs.__reduce__() != language.__reduce__():
                raise ValueError(f"a program in {theirs!r:.200} cannot join {language!r:.200}")
        nodes = _joined(*(agent.nodes for agent in agents))
        return cls(language, nodes, np.cumsum([0, *(agent.size for agent in agents)]))

    @property
    def obeys_cutoffs(self) -> bool:
        return self.language.obeys_cutoffs

    def play(self, task: Task, trial: Trial) -> Floats | None:
        return self.language.play(self, task, trial)

    def __len__(self) -> int:
        return len(self.starts) - 1

    def __getitem__(self, index: Any) -> Any:
        rows = range(len(self))[index]
        if isinstance(rows, int):
            # A copy, so that keeping one program does not keep its whole generation.
            nodes = _joined(self.nodes[self.starts[rows] : self.starts[rows + 1]])
            return Program(self.language, nodes)
        if rows.step != 1 or not rows:
            return self.of(self.language, [self[row] for row in rows])
        starts = self.starts[rows.start : rows.stop + 1]
        return Programs(self.language, self.nodes[starts[0] : starts[-1]], starts - starts[0])

    def __setitem__(self, index: int, agent: Program) -> None:
        row, new = range(len(self))[index], self.of(self.language, [agent]).nodes
        start, end = self.starts[row : row + 2]
        self.nodes = _joined(self.nodes[:start], new, self.nodes[end:])
        self.starts = self.starts + (np.arange(len(self.starts)) > row) * (len(new) - end + start)


def _joined(*parts: Tree) -> Tree:
    """NumPy would copy records a field at a time."""
    return np.frombuffer(bytearray().join(part.view(np.uint8).data for part in parts), NODE)
