"""Frames in a window."""

import os
from collections.abc import Iterable
from itertools import cycle

from exapt_evolve.replay.video import Frame


def show(frames: Iterable[Frame], rate: float, title: str) -> None:
    """Play in a loop. Space pauses; Escape, Q or the window's own button closes it."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    try:
        import pygame
    except ImportError:
        raise ValueError("a window needs pygame: pip install pygame-ce") from None
    pygame.display.init()
    try:
        if pygame.display.get_driver() == "offscreen":
            raise ValueError("there is no display to open a window on: write a file with --out")
        pygame.display.set_caption(title)
        clock, paused, reel = pygame.time.Clock(), False, cycle(frames)
        frame = next(reel)
        screen = pygame.display.set_mode(frame.shape[1::-1], pygame.SCALED | pygame.RESIZABLE)
        while True:
            pygame.surfarray.blit_array(screen, frame.swapaxes(0, 1))
            pygame.display.flip()
            for event in pygame.event.get():
                key = event.key if event.type == pygame.KEYDOWN else None
                if event.type == pygame.QUIT or key in (pygame.K_ESCAPE, pygame.K_q):
                    return
                paused ^= key == pygame.K_SPACE
            frame = frame if paused else next(reel)
            clock.tick(rate)
    finally:
        pygame.display.quit()
