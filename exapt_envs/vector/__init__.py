"""The vector environment behind `gym.make_vec`."""

from exapt_envs.vector.env import TaskVectorEnv

__all__ = ["TaskVectorEnv"]
