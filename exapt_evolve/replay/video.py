"""Frames as files: GIF, MP4, WebP and PNG."""

import tempfile
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain
from pathlib import Path
from typing import TypeAlias

import imageio_ffmpeg
import numpy as np
from numpy.typing import NDArray
from PIL import Image

Frame: TypeAlias = NDArray[np.uint8]  # (height, width, 3)

FORMATS = (".gif", ".mp4", ".webp", ".png")
# One palette for the whole film and an ordered dither, so that still areas do not flicker.
_PALETTE = "split[a][b];[a]palettegen[p];[b][p]paletteuse=dither=bayer:bayer_scale=5"
_EVEN_SIDES = "pad=ceil(iw/2)*2:ceil(ih/2)*2:color=white"
_FFMPEG = {
    ".gif": ("gif", "pal8", ["-filter_complex", _PALETTE]),
    ".mp4": ("libx264", "yuv420p", ["-vf", _EVEN_SIDES, "-crf", "18", "-movflags", "+faststart"]),
}


def check_format(path: Path) -> str:
    suffix = path.suffix.lower()
    if suffix not in FORMATS:
        raise ValueError(f"cannot write {path.name}: the name must end in {', '.join(FORMATS)}")
    return suffix


def save(frames: Iterable[Frame], rate: float, path: Path | str) -> None:
    """Write `rate` frames a second in the format that `path` names. A PNG holds the last frame."""
    path = Path(path)
    data = encode(frames, rate, check_format(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)


def encode(frames: Iterable[Frame], rate: float, suffix: str) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"film{suffix}")
        if suffix == ".png":
            Image.fromarray(deque(frames, maxlen=1)[0]).save(path)
        elif suffix == ".webp":
            first, *rest = map(Image.fromarray, frames)
            duration = round(1000 / rate)
            first.save(path, save_all=True, append_images=rest, duration=duration, method=1)
        else:
            _run_ffmpeg(iter(frames), rate, path)
        return path.read_bytes()


def _run_ffmpeg(frames: Iterator[Frame], rate: float, path: Path) -> None:
    first = next(frames)
    codec, pixels, options = _FFMPEG[path.suffix]
    writer = imageio_ffmpeg.write_frames(
        path,
        first.shape[1::-1],
        fps=rate,
        codec=codec,
        pix_fmt_out=pixels,
        output_params=options,
        quality=None,
        macro_block_size=1,
        ffmpeg_log_level="error",
    )
    with closing(writer):
        writer.send(None)
        for frame in chain([first], frames):
            writer.send(np.ascontiguousarray(frame))
