"""Moving the reward gradually from one measure to another."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from exapt_envs.spaces import Floats
from exapt_envs.vector.env import reset_mask
from exapt_envs.wrappers.base import Info, ManyWrapper, SingleWrapper
from exapt_envs.wrappers.relatives import Other, for_the_record, make_judge
from exapt_envs.wrappers.schedule import Ramp
from exapt_envs.wrappers.witness import Witness


class _Blend:
    _wrap: Any  # from the wrapper class that this is mixed into

    def __init__(
        self,
        env: Any,
        to: Other,
        over_episodes: int | None = None,
        over_steps: int | None = None,
        after: int = 0,
        options: Mapping[str, Any] | None = None,
    ) -> None:
        ramp = {"over_episodes": over_episodes, "over_steps": over_steps, "after": after}
        self._wrap(env, to=for_the_record(to), options=options, **ramp)
        self._ramp, self.judge = Ramp.parse(ramp), make_judge(env, to, options)
        self.episodes = self.steps = 0  # so far; set them to move along the ramp
        # For each episode under way: its weight, and its return so far by the other task.
        self._weight: Any = 0.0
        self._earned: Any = 0.0
        self._prepare()

    @property
    def weight(self) -> float:
        """The other task's share of the reward, for an episode that begins now."""
        return self._ramp.weight(self.episodes, self.steps)

    def _prepare(self) -> None: ...

    def _blended(self, reward: Any, earned: Any) -> Any:
        gain, self._earned = earned - self._earned, earned
        return (1 - self._weight) * reward + self._weight * gain


class VectorTaskBlend(_Blend, ManyWrapper):
    """`TaskBlend` for a vector. Episodes and steps are counted over all the copies."""

    def _prepare(self) -> None:
        self._witness = Witness(self.env, self.judge, every_step=True)
        self._weight, self._earned = np.zeros(self.num_envs), np.zeros(self.num_envs)

    def reset(self, *, seed: Any = None, options: Info | None = None) -> tuple[Any, Info]:
        mask = reset_mask(options, self.num_envs)
        observations, info = self.env.reset(seed=seed, options=options)
        self._waiting[mask] = False
        return observations, self._begin(mask, info)

    def step(self, actions: Any) -> tuple[Any, Floats, Floats, Floats, Info]:
        (observations, rewards, terminated, truncated, info), outcomes = self._witness.step(actions)
        acted, ended, began = self._phases(terminated, truncated)
        earned, rows = self._earned.copy(), (acted & (self._weight > 0)).nonzero()[0]
        earned[rows] = [self.judge.episode_return(outcome) for outcome in outcomes[rows]]
        rewards = self._blended(rewards, earned)
        self.steps += int(np.count_nonzero(acted))
        self.episodes += int(np.count_nonzero(ended))
        if self._mode is AutoresetMode.SAME_STEP and ended.any():
            self._add_to_last_info(info, "blend", self._weight * ended, ended)
        return observations, rewards, terminated, truncated, self._begin(began, info)

    def _begin(self, began: Floats, info: Info) -> Info:
        self._weight[began], self._earned[began] = self.weight, 0
        return {**info, "blend": self._weight.copy(), "_blend": np.ones(self.num_envs, np.bool_)}


class TaskBlend(_Blend, SingleWrapper):
    """Pays (1 - w) of the reward of `env` and w of what `to` would pay for the same episode.

    After the first `after` of them, w rises from 0 to 1 over `over_episodes` finished episodes
    or `over_steps` steps. It is fixed within an episode, and given as `info["blend"]`. Scenery,
    endings and `info["fitness"]` stay those of `env`. `to` is another task of the same world; an
    id inherits the world's options and the horizon, and takes any further `options`.
    """

    vector_form = VectorTaskBlend

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Any, Info]:
        observation, info = self.env.reset(seed=seed, options=options)
        self._weight, self._earned = self.weight, 0.0
        return observation, {**info, "blend": self._weight}

    def step(self, action: Any) -> tuple[Any, Any, bool, bool, Info]:
        observation, reward, terminated, truncated, info = self.env.step(action)
        if self._weight > 0:
            core: Any = self.unwrapped
            earned = self.judge.episode_return(self.judge.judge(core.state))
            reward = float(self._blended(reward, earned))
        self.steps += 1
        self.episodes += bool(terminated or truncated)
        return observation, reward, terminated, truncated, {**info, "blend": self._weight}
