"""Stable-Baselines3's PPO learns to jump, and then meets rough terrain. Needs the extra sb3."""

import gymnasium as gym
from stable_baselines3 import PPO

from exapt_envs import TaskSwitch
from exapt_envs.sb3 import to_sb3


def main(steps: int = 400_000, copies: int = 8, rollout: int = 256, horizon: int = 1000) -> int:
    jump = gym.make_vec("Exapt/Jump-v0", copies, horizon=horizon, frame_skip=5)
    envs = TaskSwitch(
        jump, to="Exapt/RoughTerrain-v0", after_steps=steps // 4, options={"horizon": horizon}
    )
    model = PPO("MlpPolicy", to_sb3(envs), n_steps=rollout, seed=0, device="cpu", verbose=1)
    model.learn(steps, log_interval=10)
    envs.close()
    return envs.stage


if __name__ == "__main__":
    main()
