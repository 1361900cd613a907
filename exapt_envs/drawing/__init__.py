"""A software 3D renderer, which needs no display and no OpenGL. The z axis points up."""

from exapt_envs.drawing.camera import Camera
from exapt_envs.drawing.looks import DAYLIGHT, PALETTE, UNDERWATER, Look
from exapt_envs.drawing.scene import Scene

__all__ = ["DAYLIGHT", "PALETTE", "UNDERWATER", "Camera", "Look", "Scene"]
