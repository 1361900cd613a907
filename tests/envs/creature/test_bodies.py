import dataclasses
import json
import re

import numpy as np
import pytest
from scipy.optimize import linprog
from scipy.spatial.transform import Rotation

from exapt_envs.creature.bodies import BUILT_IN, body_names, find_body, quadruped
from exapt_envs.creature.body import Body
from exapt_envs.creature.geometry import boxes_overlap
from tests.envs.creature.rig import crane, hold, start


@pytest.mark.parametrize("name", body_names())
def test_named_bodies_are_sound_and_round_trip(name):
    body = find_body(name)
    assert Body.from_data(json.loads(json.dumps(body.to_data()))) == body
    assert not any(
        boxes_overlap(body.centres, body.rotations, body.sizes, one, other)
        for one in range(len(body))
        for other in range(one)
        if other != body.parents[one]
    )


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_bodies_stand(name):
    env = start("FlatTerrain", body=name)
    before = env.state.world["centre"].copy()
    hold(env, 150)
    assert env.state.world["centre"] == pytest.approx(before, abs=0.1)


def test_a_body_object_in_the_wrong_order_is_refused():
    body = dataclasses.replace(quadruped(), parents=np.array([-1, 0, 0, 1, 2, 0, 5, 0, 7]))
    with pytest.raises(ValueError, match="depth first"):
        start("Jump", body=body)


def test_size_is_the_edge_of_an_equal_cube():
    assert crane(arm=(7, 7, 1)).size == pytest.approx(1049 ** (1 / 3))


def test_overlap_agrees_with_a_linear_program():
    random, answers = np.random.default_rng(0), []
    for _ in range(100):
        centres, sizes = random.uniform(-2, 2, (2, 3)), random.uniform(0.4, 5, (2, 3))
        rotations = Rotation.random(2, random).as_matrix()
        axes = np.vstack(rotations.mT)
        offsets = (axes * centres.repeat(3, 0)).sum(1)
        limits = np.concatenate([sizes.ravel() / 2 + offsets, sizes.ravel() / 2 - offsets])
        answers.append(
            linprog([0] * 3, np.vstack([axes, -axes]), limits, bounds=(None, None)).success
        )
        assert boxes_overlap(centres, rotations, sizes, 0, 1) == answers[-1]
    assert 20 < sum(answers) < 80


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("wrap", [lambda body: body, lambda body: {"agent": {"body": body}}])
def test_files(tmp_path, encoding, wrap):
    path = tmp_path / "my créature.json"
    path.write_text(json.dumps(wrap(crane().to_data()), indent=1), encoding, newline="\r\n")
    assert find_body(path) == find_body(str(path)) == crane()


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("parent", 7, "segments.4.parent: segments are listed depth first"),
        ("parent", 1, "must be one of [0, 3]"),
        ("parent", -1, "segments.4.parent"),
        ("size", [1, 1, 0], "segments.4.size.2"),
        ("size", [1, 1], "segments.4.size"),
        ("centre", [0, float("nan"), 0], "segments.4.centre.1"),
        ("axes", [[1, 0, 0]] * 3, "perpendicular unit vectors"),
        ("anchor", [50, 0, 0], "the joint must touch segment 4"),
        ("colour", 10, "segments.4.colour"),
        ("color", 1, "did you mean 'colour'"),
    ],
)
def test_a_damaged_segment_is_named(tmp_path, field, value, message):
    data = quadruped().to_data()
    data["segments"][4][field] = value
    (tmp_path / "body.json").write_text(json.dumps(data))
    with pytest.raises(ValueError, match=f"(?s)body.json is damaged.*{re.escape(message)}"):
        start("Jump", body=tmp_path / "body.json")


@pytest.mark.parametrize(
    "content",
    [b"", b'{"segments": [{"par', b"\xff\x00\xfe", b"[]", b'{"agent": {}}', b"[" * 100_000],
    ids=lambda content: str(content[:8]),
)
def test_a_file_that_is_no_body_says_what_to_give(tmp_path, content):
    (tmp_path / "body.json").write_bytes(content)
    with pytest.raises(ValueError, match="Give the JSON file of an evolved creature"):
        find_body(tmp_path / "body.json")


@pytest.mark.parametrize(
    ("body", "message"),
    [("quadraped", "did you mean 'quadruped'"), ("gone.json", "cannot read"), (3, "give a name")],
)
def test_a_body_that_cannot_be_found(body, message):
    with pytest.raises(ValueError, match=message):
        start("Jump", body=body)
