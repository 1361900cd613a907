"""TensorBoard events as bytes, which a worker encodes and the run folder appends."""

import io
import struct
import time
from collections.abc import Mapping
from typing import Any

import google_crc32c
from tensorboard.compat.proto import event_pb2, types_pb2
from tensorboard.plugins.hparams import plugin_data_pb2

# From `tensorboard.plugins.hparams.metadata`, whose import takes a tenth of the command's start-up.
_HPARAMS_PLUGIN, _HPARAMS_TAG = "hparams", "_hparams_/session_start_info"


def _checksum(data: bytes) -> bytes:
    # TensorBoard's own writer computes this in pure Python, which would dominate a fast run.
    crc = google_crc32c.value(data)
    return struct.pack("<I", ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF)


def _record(event: Any, step: int) -> bytes:
    event.step, event.wall_time = step, time.time()
    data = event.SerializeToString()
    length = struct.pack("<Q", len(data))
    return b"".join((length, _checksum(length), data, _checksum(data)))


def opening(step: int) -> bytes:
    """A file's first events. The second makes TensorBoard drop whatever it has from `step` on."""
    start = event_pb2.SessionLog(status=event_pb2.SessionLog.START)
    version = _record(event_pb2.Event(file_version="brain.Event:2"), 0)
    return version + _record(event_pb2.Event(session_log=start), step)


def scalars(step: int, values: Mapping[str, float]) -> bytes:
    event = event_pb2.Event()
    add = event.summary.value.add
    for tag, value in values.items():
        add(tag=tag, simple_value=value)
    return _record(event, step)


def text(step: int, tag: str, content: str) -> bytes:
    """Shown as preformatted text, so that nothing in it is taken for markup."""
    event = event_pb2.Event()
    value = event.summary.value.add(tag=tag)
    value.metadata.plugin_data.plugin_name = "text"
    value.tensor.dtype = types_pb2.DT_STRING
    value.tensor.string_val.append(
        "".join(f"    {line}\n" for line in content.splitlines()).encode()
    )
    return _record(event, step)


def picture(step: int, tag: str, encoded: bytes) -> bytes:
    """A PNG or a GIF."""
    from PIL import Image

    event = event_pb2.Event()
    image = event.summary.value.add(tag=tag).image
    image.width, image.height = Image.open(io.BytesIO(encoded)).size
    image.colorspace, image.encoded_image_string = 3, encoded
    return _record(event, step)


def settings(group: str, values: Mapping[str, Any]) -> bytes:
    """A run's settings, for the HParams table, which averages the runs of a group."""
    data = plugin_data_pb2.HParamsPluginData()
    data.session_start_info.group_name = group
    for name, value in values.items():
        if isinstance(value, int | float):
            data.session_start_info.hparams[name].number_value = value
        else:
            data.session_start_info.hparams[name].string_value = str(value)
    event = event_pb2.Event()
    entry = event.summary.value.add(tag=_HPARAMS_TAG)
    entry.metadata.plugin_data.plugin_name = _HPARAMS_PLUGIN
    entry.metadata.plugin_data.content = data.SerializeToString()
    entry.tensor.dtype = types_pb2.DT_FLOAT
    entry.tensor.float_val.append(0)
    return _record(event, 0)
