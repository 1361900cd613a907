"""The maze world: a runner that sees only the cells beside it, and can paint arrows."""

from exapt_envs.maze.generator import generate_maze
from exapt_envs.maze.rules import Act

__all__ = ["Act", "generate_maze"]
