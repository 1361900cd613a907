"""Damaged files get a message: never a crash, and never a bad index in compiled code."""

import json
import random
from pathlib import Path

import numpy as np
import pytest

from exapt_evolve import load_champion
from exapt_evolve.catalogue import AGENTS
from exapt_evolve.storage import checkpoint

STORED = Path(__file__).with_name("format-1")
CHAMPIONS = sorted(STORED.glob("champions/*.json"))
JUNK = [None, -1, 0, 1, 2**31, -(2**63), 10**30, 0.5, 1e308, float("nan"), "", "x", [], {}, [[1]]]


def damaged(value, rng):
    """`value` with one part dropped, repeated, or replaced."""
    if isinstance(value, dict | list) and value and rng.random() < 0.9:
        copy = value.copy()
        key = rng.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
        if (draw := rng.random()) < 0.1:
            del copy[key]
        elif draw < 0.2 and isinstance(copy, list):
            copy.append(copy[key])
        else:
            copy[key] = damaged(copy[key], rng)
        return copy
    if isinstance(value, str) and value and rng.random() < 0.8:
        cut = rng.randrange(len(value))
        return value[:cut] + rng.choice(["", "(", ")", " ", "9" * 12, "-"]) + value[cut + 1 :]
    if isinstance(value, int) and rng.random() < 0.5:
        return value + rng.choice([-1, 1, 7, 1000])
    return rng.choice(JUNK)


def test_every_kind_of_agent_is_tried():
    assert {json.loads(file.read_text())["kind"] for file in CHAMPIONS} == set(AGENTS)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("file", CHAMPIONS, ids=lambda file: file.stem)
def test_a_damaged_champion_is_refused_or_still_plays(file, tmp_path):
    rng, whole, refused = random.Random(0), json.loads(file.read_text()), 0
    for trial in range(150):
        part = ("agent", "agent", "agent", "task", rng.choice(list(whole)))[trial % 5]
        (tmp_path / "c.json").write_text(json.dumps({**whole, part: damaged(whole[part], rng)}))
        try:
            champion = load_champion(tmp_path / "c.json")
            if len(champion.episodes) < 10:
                champion.evaluate()
        except ValueError:
            refused += 1
    assert refused > 30


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "not valid JSON"),
        ("[" * 100_000, "not valid JSON"),
        ("[]", "no format number"),
        ('{"format": 2}', "upgrade exapt"),
    ],
    ids=range(4),
)
def test_a_file_that_is_no_champion(text, message, tmp_path):
    (tmp_path / "c.json").write_text(text)
    with pytest.raises(ValueError, match=message):
        load_champion(tmp_path / "c.json")


@pytest.mark.parametrize("change", [{"kind": "os:system"}, {"task": {"id": "antigravity:X-v0"}}])
def test_a_champion_cannot_name_code(change, tmp_path):
    (tmp_path / "c.json").write_text(json.dumps({**json.loads(CHAMPIONS[0].read_text()), **change}))
    with pytest.raises(ValueError, match=r"unknown kind of agent|plain id"):
        load_champion(tmp_path / "c.json")


def test_a_checkpoint_with_any_byte_changed_is_refused_or_unharmed():
    content = checkpoint.pack({"big": 10**30, "values": np.arange(5.0)})
    for index in range(len(content)):
        changed = bytearray(content)
        changed[index] ^= 0x10
        try:
            state = checkpoint.unpack(bytes(changed))
        except ValueError:
            continue
        assert (state["big"], state["values"].tolist()) == (10**30, [0, 1, 2, 3, 4])


def test_a_checkpoint_holds_no_objects():
    with pytest.raises(ValueError, match="pickle"):
        checkpoint.pack({"values": np.array([object()])})
