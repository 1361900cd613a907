"""An evolved agent with the task that it was judged on, stored as JSON."""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import gymnasium as gym
from pydantic import Field

from exapt_envs.settings import Settings
from exapt_evolve.catalogue import AGENTS, look_up
from exapt_evolve.evaluation import Evaluator
from exapt_evolve.storage.files import read_json
from exapt_evolve.study import inputs
from exapt_evolve.study.schema import TaskSpec

_OWN_AGENTS: dict[str, Any] = {}


def register_agent(agent_class: type) -> None:
    """Let champions of this class's `kind` be opened. A built-in kind keeps its own class."""
    kind = getattr(agent_class, "kind", agent_class.__name__)
    if isinstance(kind, str) and kind not in AGENTS:
        _OWN_AGENTS[kind] = agent_class


def make_evaluator(spec: TaskSpec, threads: int = 1, **options: Any) -> Evaluator:
    return Evaluator(
        spec.id,
        {**spec.options, **options},
        cases=spec.cases,
        episodes=spec.episodes,
        combine=spec.combine,
        threads=threads,
    )


def agent_to_data(agent: Any) -> dict[str, Any]:
    """An agent's `kind` and `agent` entries. One with no `to_data` cannot be stored."""
    data = agent.to_data() if hasattr(agent, "to_data") else None
    return {"kind": getattr(agent, "kind", type(agent).__name__), "agent": data}


def agent_from_data(kind: str, data: Any, agent_class: Any = None) -> Any:
    if data is None:
        raise ValueError(f"the {kind} was not stored, because it has no to_data() method")
    agent_class = agent_class or _OWN_AGENTS.get(kind)
    if agent_class is None and kind not in AGENTS:
        raise ValueError(
            f"unknown kind of agent {kind!r:.80}. If a module of yours has its class, add "
            "--import MODULE, or from Python call register_agent"
        )
    if agent_class is None and not isinstance(data, dict):
        raise ValueError(f"the {kind} agent is damaged: it must be a table, not {data!r:.80}")
    try:
        return (agent_class or look_up("agent", kind, AGENTS)).from_data(data)
    except (LookupError, TypeError, OverflowError, ValueError) as error:
        raise ValueError(f"the {kind} agent is damaged: {error}") from None


class Champion(Settings):
    """A policy, with `reset()` and `act(observation)`, that knows where it was evolved."""

    format: Literal[1] = 1
    kind: str
    agent: Any  # what its `to_data` gave, which for a built-in kind is a dict
    task: TaskSpec
    seed: int = Field(ge=0, lt=2**63)  # of its first episode; each further one adds 1
    fitness: float | None  # of those episodes
    components: dict[str, float | None] = Field(default_factory=dict)
    origin: dict[str, Any] = Field(default_factory=dict)  # the study, arm, seed and generation

    @cached_property
    def policy(self) -> Any:
        return agent_from_data(self.kind, self.agent)

    def reset(self) -> None:
        if hasattr(self.policy, "reset"):
            self.policy.reset()

    def act(self, observation: Any) -> Any:
        return getattr(self.policy, "act", self.policy)(observation)

    @property
    def episodes(self) -> list[tuple[int, Mapping[str, Any]]]:
        """The seed and the task's options for each episode that it was judged on."""
        cases = [case for case in self.task.cases or [{}] for _ in range(self.task.episodes)]
        own = getattr(self.policy, "task_options", None) or {}
        return [(self.seed + n, {**self.task.options, **c, **own}) for n, c in enumerate(cases)]

    def make_env(self, episode: int = 0, **options: Any) -> gym.Env[Any, Any]:
        """The environment of one of its `episodes`, with any options changed."""
        return gym.make(self.task.id, **{**self.episodes[episode][1], **options})

    def evaluate(self, seed: int | None = None, **options: Any) -> float:
        """Its fitness played again: by default, on the episodes that it was judged on."""
        evaluator = make_evaluator(self.task, **options)
        return float(
            evaluator.evaluate([self.policy], self.seed if seed is None else seed).fitness[0]
        )

    def with_policy(self, policy: Any) -> "Champion":
        vars(self)["policy"] = policy
        return self


def load_champion(path: str | Path, agent_class: Any = None) -> Champion:
    """Open a champion's file, which runs no code. `agent_class` rebuilds a kind of your own."""
    path = Path(path)

    def beside(text: str) -> str:
        if not text.startswith(f"{inputs.FOLDER}/"):
            return text
        copies = (folder / text for folder in path.absolute().parents)
        return str(next((copy for copy in copies if copy.is_file()), text))

    data = read_json(path)
    try:
        champion = Champion.parse({**data, "task": inputs.map_settings(data.get("task"), beside)})
        if ":" in champion.task.id:
            raise ValueError("a champion's task must be a plain id, which imports nothing")
        return champion.with_policy(agent_from_data(champion.kind, champion.agent, agent_class))
    except ValueError as error:
        raise ValueError(f"cannot open the champion {path}: {error}") from None
