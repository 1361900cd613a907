"""SAC clears its replay buffer at a switch, since the rewards are stale. Needs the extra sb3."""

import gymnasium as gym
from stable_baselines3 import SAC
from stable_baselines3.common.callbacks import BaseCallback

from exapt_envs import TaskSwitch


class ClearAtSwitch(BaseCallback):
    task = None

    def _on_step(self) -> bool:
        # This runs before the step is stored, so the new task's first step is kept.
        task = self.locals["infos"][0]["task"]
        if self.task not in (None, task):
            print(f"step {self.num_timesteps}: {task} begins, with an empty buffer")
            self.model.replay_buffer.reset()
        self.task = task
        return True


def main(steps: int = 20_000, horizon: int = 160) -> int:
    approach = gym.make("Exapt/NavigatorApproach-v0", horizon=horizon)
    env = TaskSwitch(approach, to="Exapt/NavigatorAvoid-v0", after_steps=steps // 2)
    model = SAC("MlpPolicy", env, buffer_size=steps, learning_starts=steps // 4, seed=0)
    model.learn(steps, ClearAtSwitch())
    return model.replay_buffer.size()


if __name__ == "__main__":
    main()
