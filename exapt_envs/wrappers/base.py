"""What all the single wrappers share, and what all the vector ones do."""

import pkgutil
from typing import Any, ClassVar, NamedTuple

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec
from gymnasium.vector import AutoresetMode, VectorEnv, VectorWrapper

from exapt_envs.spaces import Floats
from exapt_envs.wrappers.relatives import as_spec

Info = dict[str, Any]


class SingleWrapper(gym.Wrapper[Any, Any, Any, Any], gym.utils.RecordConstructorArgs):
    """Given a vector environment, it makes its vector form instead."""

    vector_form: ClassVar[type["ManyWrapper"]]

    def __new__(cls, env: Any = None, *args: Any, **kwargs: Any) -> Any:
        if isinstance(env, VectorEnv):
            return cls.vector_form(env, *args, **kwargs)
        return super().__new__(cls)

    def _wrap(self, env: gym.Env[Any, Any], **settings: Any) -> None:
        gym.utils.RecordConstructorArgs.__init__(self, _disable_deepcopy=True, **settings)
        gym.Wrapper.__init__(self, env)


class Phases(NamedTuple):
    """Which copies did what in one step of a vector."""

    acted: Floats  # all but those that NEXT_STEP autoreset spent the step on
    ended: Floats
    began: Floats  # were autoreset


class ManyWrapper(VectorWrapper):
    """Follows each copy's episodes in any autoreset mode, and keeps itself in `spec`."""

    def _wrap(self, env: VectorEnv, **settings: Any) -> None:
        VectorWrapper.__init__(self, env)
        self._mode = env.metadata.get("autoreset_mode", AutoresetMode.NEXT_STEP)
        self._waiting = np.zeros(env.num_envs, np.bool_)
        self._spec = None
        if inner := env.spec:
            wrapper = f"{type(self).__module__}:{type(self).__name__}"
            recipe = {"num_envs": env.num_envs, "inner": inner, "wrapper": wrapper, **settings}
            self._spec = EnvSpec(inner.id, vector_entry_point=f"{__name__}:remake", kwargs=recipe)

    @property
    def spec(self) -> EnvSpec | None:  # type: ignore[override]
        """What `gym.make_vec` needs to make this again, wrapper included."""
        return self._spec

    def _phases(self, terminated: Floats, truncated: Floats) -> Phases:
        ended, waited = terminated | truncated, self._waiting
        if self._mode is AutoresetMode.NEXT_STEP:
            self._waiting = ended.copy()
        return Phases(~waited, ended, ended if self._mode is AutoresetMode.SAME_STEP else waited)

    def _add_to_last_info(self, info: Info, key: str, value: Any, ended: Floats) -> None:
        """Put a value where this mode keeps the info of an episode's last step."""
        last = info.setdefault("final_info", {}) if self._mode is AutoresetMode.SAME_STEP else info
        last[key], last[f"_{key}"] = value, ended


def remake(num_envs: int, inner: Any, wrapper: str, **settings: Any) -> VectorEnv:
    """The entry point in a vector wrapper's spec."""
    made: VectorEnv = pkgutil.resolve_name(wrapper)(gym.make_vec(as_spec(inner)), **settings)
    if made.num_envs != num_envs:
        raise ValueError(f"this spec is for {made.num_envs} environments, not {num_envs}")
    return made
