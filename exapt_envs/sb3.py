"""Our vector environments as Stable-Baselines3 takes them. Needs the extra `sb3`."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from stable_baselines3.common.vec_env import VecEnv, VecMonitor

from exapt_envs.spaces import Floats
from exapt_envs.wrappers.relatives import layers
from exapt_envs.wrappers.vector_switch import require_partial_resets, whereabouts


def to_sb3(env: VectorEnv) -> VecEnv:
    """`env`, in any autoreset mode and with any wrappers, ready for `PPO("MlpPolicy", ...)`.

    A switch or a blend inside it counts the steps of all the copies, as SB3's `num_timesteps`
    does. Episode returns and lengths are logged, and so is the success rate of a task that can
    be `solved`.
    """
    return VecMonitor(VecEnvAdapter(env))


class VecEnvAdapter(VecEnv):
    """Attributes and methods are those of the vector as a whole, wrappers included."""

    def __init__(self, env: VectorEnv) -> None:
        if not isinstance(env, VectorEnv):
            raise TypeError(f"give a vector from gym.make_vec; SB3 takes {env} as it is")
        self.env = env
        self._resets_itself = env.metadata.get("autoreset_mode") is AutoresetMode.SAME_STEP
        if not self._resets_itself:
            require_partial_resets(env)
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self.metadata = env.metadata

    def reset(self) -> Any:
        observations, info = self.env.reset(seed=self._seeds, options=self._options[0] or None)  # type: ignore[arg-type]
        self.reset_infos = _for_each(info, self.num_envs)
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Floats) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Any, Floats, Floats, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        ended = terminated | truncated
        infos, rows = _for_each(info, self.num_envs), ended.nonzero()[0].tolist()
        for row in rows:
            if self._resets_itself:
                last, infos[row] = infos[row]["final_obs"], infos[row].get("final_info", {})
            else:
                last = observations[row].copy()
            infos[row]["terminal_observation"] = last
            infos[row]["TimeLimit.truncated"] = bool(truncated[row] and not terminated[row])
            if "solved" in infos[row]:
                infos[row]["is_success"] = bool(infos[row]["solved"])
        if rows and not self._resets_itself:
            observations, _ = self.env.reset(options={"reset_mask": ended})
        return observations, rewards.astype(np.float32), ended, infos

    def close(self) -> None:
        self.env.close()

    def get_images(self) -> list[Any]:
        return list(self.env.render() or [None] * self.num_envs)

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self._owner(attr_name), attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self._owner(attr_name), attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any
    ) -> list[Any]:
        if method_name != "action_masks":
            result = getattr(self._owner(method_name), method_name)(*args, **kwargs)
            return [result for _ in self._get_indices(indices)]
        masks: dict[int, Any] = {}
        for core, rows in whereabouts(self.env):
            if rows.any():
                masks |= {row: mask for row, mask in enumerate(core.action_masks()) if rows[row]}
        return [masks[row] for row in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        wrapped = any(isinstance(layer, wrapper_class) for layer in layers(self.env))
        return [wrapped for _ in self._get_indices(indices)]

    def _owner(self, name: str) -> Any:
        return next((layer for layer in layers(self.env) if hasattr(layer, name)), self.env)


def _for_each(info: dict[str, Any], count: int) -> list[dict[str, Any]]:
    """A vector's info as a dict for each copy."""
    infos: list[dict[str, Any]] = [{} for _ in range(count)]
    for key, values in info.items():
        if not key.startswith("_"):
            each = _for_each(values, count) if isinstance(values, dict) else values
            mask = info.get(f"_{key}")
            for row in range(count) if mask is None else mask.nonzero()[0].tolist():
                infos[row][key] = each[row]
    return infos
