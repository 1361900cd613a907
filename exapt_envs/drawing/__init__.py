"""Pictures with no display and no OpenGL: 3D scenes, where z points up, and flat ones in `pen`."""

from exapt_envs.drawing.camera import Camera
from exapt_envs.drawing.looks import DAYLIGHT, PALETTE, UNDERWATER, Look
from exapt_envs.drawing.scene import Scene

__all__ = ["DAYLIGHT", "PALETTE", "UNDERWATER", "Camera", "Look", "Scene"]
