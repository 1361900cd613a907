"""A new task in an existing world: an eel that is paid to dive. Every method takes it."""

from typing import Any

import gymnasium as gym

from exapt_envs import register_task
from exapt_envs.eel.anatomy import BODY_LENGTH
from exapt_envs.eel.tasks import EelSwim
from exapt_evolve import StudyFolder, run_study


class EelDive(EelSwim):
    """End as near as possible to a point ahead and below."""

    depth: float = 2.0  # in body lengths; a field is an option of `gym.make`

    def rule_values(self) -> dict[str, Any]:
        goal = [BODY_LENGTH, 0, -self.depth * BODY_LENGTH]
        return {**super().rule_values(), "seeking": True, "goal": goal}


register_task("Mine/EelDive-v0", EelDive)


def main(out: str = "runs/eel-dive", **changes: Any) -> StudyFolder:
    print(gym.make("Mine/EelDive-v0", depth=1).observation_space)
    swim, dive = {"task": "Exapt/EelSwim-v0"}, {"task": "Mine/EelDive-v0"}
    arms = {
        "control": {"stages": [dive | {"generations": 40}]},
        "exaptive": {"stages": [swim | {"generations": 20}, dive | {"generations": 20}]},
    }
    folder = run_study({"method": "spatial-ctrnn", "runs": 4, "arms": arms}, out, **changes)
    print(f"For the verdict: exapt report {folder.path}")
    return folder


if __name__ == "__main__":
    main()
