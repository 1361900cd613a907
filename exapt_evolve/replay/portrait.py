"""A champion's picture, for TensorBoard."""

import io

from PIL import Image

from exapt_evolve.champions import Champion


def portrait(champion: Champion) -> tuple[bytes, str]:
    """The end of the champion's first episode, and the picture's file extension."""
    with champion.make_env(render_mode="rgb_array") as env:
        observation, _ = env.reset(seed=champion.seed)
        champion.reset()
        over = False
        while not over:
            observation, _, terminated, truncated, _ = env.step(champion.act(observation))
            over = terminated or truncated
        buffer = io.BytesIO()
        Image.fromarray(env.render()).save(buffer, "png")
    return buffer.getvalue(), "png"
