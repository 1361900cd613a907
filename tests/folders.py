"""Reading run folders in tests."""

import csv
import json

from tensorboard.backend.event_processing.event_file_loader import RawEventFileLoader
from tensorboard.compat.proto.event_pb2 import Event


def results(path):
    with (path / "results.csv").open(newline="") as file:
        return list(csv.DictReader(file))


def events(folder):
    """A run's events, read and checksummed by TensorBoard itself."""
    files = sorted(folder.iterdir())
    return [Event.FromString(raw) for file in files for raw in RawEventFileLoader(str(file)).Load()]


def scalars(folder):
    found = {}
    for event in events(folder):
        for value in event.summary.value:
            if value.WhichOneof("value") == "simple_value":
                found.setdefault(value.tag, []).append((event.step, value.simple_value))
    return found


def contents(path):
    """Everything in a study's folder that must not depend on how it was run."""
    found = {"results": [{**row, "seconds": None} for row in results(path)]}
    for file in sorted(path.glob("runs/*/*/*")):
        if file.name == "result.json":
            record = json.loads(file.read_text())
            found[file.relative_to(path)] = {**record, "row": {**record["row"], "seconds": None}}
        elif file.suffix != ".zip" and not file.name.startswith("."):
            found[file.relative_to(path)] = file.read_bytes()
    for folder in sorted(path.glob("tensorboard/*/*")):
        found[folder.relative_to(path)] = scalars(folder)
    return found
