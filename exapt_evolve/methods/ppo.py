"""The method `ppo`: Stable-Baselines3's PPO, which learns step by step through `practise`."""

import contextlib
import functools
import inspect
from collections.abc import Iterator, Sequence
from typing import Annotated, Any

import gymnasium as gym
import numpy as np
from pydantic import ConfigDict, Field

from exapt_envs.settings import Settings, unknown
from exapt_evolve.evaluation import Evaluator, Results
from exapt_evolve.methods.protocol import Setup
from exapt_evolve.networks.perceptron import Perceptron
from exapt_evolve.networks.ports import Ports

try:
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.logger import Logger

    from exapt_envs.sb3 import to_sb3
except ImportError as error:
    raise ImportError(f"{error}. Install it with: pip install stable-baselines3") from error

# PPO's arguments that the run decides.
_RESERVED = {"policy", "env", "seed", "device", "policy_kwargs", "verbose", "tensorboard_log"}
_TRAINING_SEEDS = 2**28  # below any that tests use


class PpoSettings(Settings):
    """Any other key is an argument of `stable_baselines3.PPO`."""

    model_config = ConfigDict(extra="allow")

    copies: int = Field(8, ge=1, le=4096)  # of the environment
    n_steps: int = Field(256, ge=2, le=1_000_000)  # of each copy, between updates
    layers: list[Annotated[int, Field(ge=1, le=4096)]] = Field([64, 64], max_length=16)


class Ppo:
    """Trains for a round, and then proposes one agent: the policy so far, without its noise.

    A round starts fresh episodes, and lasts the fewest updates in which any episode can end.
    So the weights and the optimiser's moments are all that a checkpoint needs.
    """

    def __init__(self, setup: Setup, **values: Any) -> None:
        settings = self.settings = PpoSettings.parse(values)
        arguments = settings.model_extra or {}
        known = {name for name in inspect.signature(PPO).parameters if name[0] != "_"} - _RESERVED
        for name in arguments.keys() - known:
            raise ValueError(unknown("setting", name, [*PpoSettings.model_fields, *sorted(known)]))
        self.ports = Ports(setup.observation_space, setup.action_space)
        self.parents = np.full((1, 2), -1, np.int64)
        self._seed, self._round, self._switched = setup.seed, 0, False
        stand_in = functools.partial(_Spaces, setup.observation_space, setup.action_space)
        with self._seeded():
            try:
                self.model = PPO(
                    "MlpPolicy",
                    self._adapted(gym.vector.SyncVectorEnv([stand_in] * settings.copies)),
                    n_steps=settings.n_steps,
                    policy_kwargs={"net_arch": settings.layers},
                    device="cpu",
                    **arguments,
                )
            except (AssertionError, RuntimeError, TypeError) as error:
                raise ValueError(f"Stable-Baselines3 refuses these settings: {error}") from error
        self.model.set_logger(Logger(None, []))

    def practise(self, evaluator: Evaluator) -> tuple[int, int]:
        """Train for one round, and give the episodes finished and the steps taken."""
        self.parents[0, 0] = 0 if self._round else -1
        self._round += 1
        if self._switched:  # first show what the old task's policy is worth on the new one
            self._switched = False
            return 0, 0
        longest = max(arena.max_steps or 1 for arena in evaluator.arenas)
        episodes = 0

        def count(variables: dict[str, Any], _: Any) -> bool:
            nonlocal episodes
            episodes += int(variables["dones"].sum())
            return True

        with self._seeded() as seed, contextlib.closing(self._copies(evaluator)) as envs:
            envs.seed(seed)
            self.model.set_env(envs)
            self.model.learn(longest * self.settings.copies, count)
        return episodes, self.model.num_timesteps

    def ask(self) -> list[Perceptron]:
        layers = [(_array(layer.weight).T, _array(layer.bias)) for layer in self._actor()]
        return [Perceptron(self.ports, layers)]

    def tell(self, results: Results) -> None:
        """PPO has learned from its own episodes."""

    def task_switched(self) -> None:
        self._switched = True

    def adopt(self, agents: Sequence[Any]) -> None:
        """Start the actor as the first of these. The critic is left as it is."""
        agent, shapes = agents[0], [tuple(layer.weight.T.shape) for layer in self._actor()]
        if not isinstance(agent, Perceptron) or [w.shape for w, _ in agent.layers] != shapes:
            raise ValueError(
                f"ppo starts only from a Perceptron whose weights have shapes {shapes}"
            )
        for layer, (weights, biases) in zip(self._actor(), agent.layers, strict=True):
            layer.load_state_dict({"weight": torch.tensor(weights.T), "bias": torch.tensor(biases)})

    def take_migrant(self, index: int, agent: Any) -> None:
        """The migrant becomes the actor. The critic stays, since it knows this niche's task."""
        self.adopt([agent])
        self.parents[index] = -1

    def get_state(self) -> dict[str, Any]:
        policy = self.model.policy
        moments = policy.optimizer.state_dict()["state"]
        return {
            "progress": [self._round, self._switched],
            "weights": {name: _array(value) for name, value in policy.state_dict().items()},
            "moments": [[i, {n: _array(v) for n, v in m.items()}] for i, m in moments.items()],
        }

    def set_state(self, state: dict[str, Any]) -> None:
        def tensors(arrays: dict[str, Any]) -> dict[str, torch.Tensor]:
            return {name: torch.tensor(value) for name, value in arrays.items()}

        policy = self.model.policy
        policy.load_state_dict(tensors(state["weights"]))
        moments = {index: tensors(arrays) for index, arrays in state["moments"]}
        policy.optimizer.load_state_dict({**policy.optimizer.state_dict(), "state": moments})
        self._round, self._switched = state["progress"]

    def _actor(self) -> list[torch.nn.Linear]:
        modules = *self.model.policy.mlp_extractor.policy_net, self.model.policy.action_net
        return [module for module in modules if isinstance(module, torch.nn.Linear)]

    def _copies(self, evaluator: Evaluator) -> Any:
        """A task with cases deals them out to the copies, in turn from round to round."""
        cases, copies = list(dict.fromkeys(evaluator.arenas)), self.settings.copies
        if len(cases) == 1 and cases[0].task:  # others' vector envs may not reset copies alone
            return self._adapted(gym.make_vec(cases[0].id, copies, **cases[0].options))
        dealt = (cases[(self._round * copies + copy) % len(cases)] for copy in range(copies))
        makers = [functools.partial(gym.make, case.id, **case.options) for case in dealt]
        return self._adapted(gym.vector.SyncVectorEnv(makers))

    def _adapted(self, envs: gym.vector.VectorEnv) -> Any:
        """Flatten the observations as `Ports` does, so that the agent sees what PPO saw."""
        space = envs.single_observation_space
        flat = isinstance(space, gym.spaces.Box) and len(space.shape) == 1
        return to_sb3(envs if flat else gym.wrappers.vector.FlattenObservation(envs))

    @contextlib.contextmanager
    def _seeded(self) -> Iterator[int]:
        """Seed the global generators that PPO draws from, on one thread, and then put all back."""
        seed = int(np.random.SeedSequence([self._seed, self._round]).generate_state(1)[0])
        numpy, threads = np.random.get_state(), torch.get_num_threads()  # noqa: NPY002
        with torch.random.fork_rng([]):
            np.random.seed(seed)  # noqa: NPY002
            torch.manual_seed(seed)
            torch.set_num_threads(1)
            try:
                yield seed % _TRAINING_SEEDS
            finally:
                np.random.set_state(numpy)  # noqa: NPY002
                torch.set_num_threads(threads)


class _Spaces(gym.Env[Any, Any]):
    """PPO is built from an environment, and a method only from spaces."""

    def __init__(self, observation_space: gym.Space[Any], action_space: gym.Space[Any]) -> None:
        self.observation_space, self.action_space = observation_space, action_space


def _array(tensor: torch.Tensor) -> Any:
    return tensor.detach().numpy().copy()
