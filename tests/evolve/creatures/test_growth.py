import numpy as np
import pytest

from exapt_envs.creature.body import UPRIGHT, Body
from exapt_evolve.creatures.growth import grow
from tests.evolve.creatures.plain import MIRROR, branch, form, plain_growth, random_genomes


def test_a_chain_repeats_shrinks_and_ends_in_its_successor():
    forms = form(branch(0), length=8.0, scale=0.5, max_repeats=3, successor=1), form(colour=7)
    body, kinds = grow(forms)
    assert kinds == (0, 0, 0, 1)
    assert body.parents.tolist() == [-1, 0, 1, 2]
    assert body.colours.tolist() == [0, 0, 0, 7]
    assert body.sizes[:, 2].tolist() == [4, 2, 1, 0.4]  # the last is held at the least edge
    np.testing.assert_allclose(body.centres, [[x, 0, 0] for x in (0, 3, 4.5, 5.2)], atol=1e-12)


@pytest.mark.parametrize("successor", [0, 1])
def test_growth_ends_when_the_successor_is_exhausted_too(successor):
    forms = form(branch(0), max_repeats=2, successor=successor), form(max_repeats=0)
    assert grow(forms).kinds == (0, 0)


def test_a_child_hangs_by_its_anchor_and_points_away_from_its_parent():
    body, _ = grow((form(branch(1, (0, 1, 0)), height=3.0), form(anchor_x=1.0, length=4.0)))
    np.testing.assert_allclose(body.anchors[1], [0, 0, 1.5])
    np.testing.assert_allclose(body.rotations[1][:, 2], [0, 0, 1])
    np.testing.assert_allclose(body.centres[1], [0, -0.5, 3.5])


def test_a_segment_that_would_cut_another_is_pruned_with_its_subtree():
    forms = form(branch(1), branch(2, twist=30)), form(), form(branch(1, (1, 0, 0)))
    assert grow(forms).kinds == (0, 1)


@pytest.mark.parametrize(("limit", "segments"), [(1, 1), (2, 1), (3, 3), (6, 3), (7, 7), (14, 7)])
def test_depth_backs_off_until_the_body_is_small_enough(limit, segments):
    fork = form(branch(0, (1, 0, 1), mirror=True, twist=90), width=0.5, height=0.5, length=8.0)
    assert len(grow((fork,), limit).body) == segments


def test_a_mirrored_genome_grows_a_mirrored_body():
    reflect, pairs = UPRIGHT @ MIRROR @ UPRIGHT.T, 0
    for genome in random_genomes(30, segment_types=3):
        root = form(branch(1, (1, 0, 0), mirror=True, tilt=10.0, twist=40), width=10.0)
        limbs = [
            one._replace(shape=one.shape._replace(scale=0.5, successor=1, length=1.0))
            for one in genome.forms[1:]
        ]
        body, _ = grow((root._replace(shape=root.shape._replace(max_repeats=1)), *limbs), 40, 4)
        left, right = np.array_split(np.arange(1, len(body)), 2)
        np.testing.assert_allclose(body.centres[right], body.centres[left] @ reflect, atol=1e-9)
        np.testing.assert_allclose(body.rotations[right], reflect @ body.rotations[left], atol=1e-9)
        pairs += len(left)
    assert pairs > 50


def test_flipping_reflects_a_whole_subtree():
    def hand(flip):
        forms = form(branch(1, flip=flip)), form(branch(2, (1, 1, 0), twist=20)), form()
        return grow(forms).body.centres[2]

    assert abs(hand(False)[1]) > 0.5
    np.testing.assert_allclose(hand(True), hand(False) * [1, -1, 1])


def test_growth_equals_the_plain_recursion():
    for genome in random_genomes(30, seed=1):
        body, kinds = grow(genome.forms, 14, 6)
        plain = plain_growth(genome.forms, 14, 6)
        assert list(kinds) == [segment["kind"] for segment in plain]
        columns = body.parents, body.sizes, body.centres, body.rotations
        for key, column in zip(("parent", "size", "centre", "axes"), columns, strict=True):
            np.testing.assert_allclose(column, [segment[key] for segment in plain], atol=1e-9)


def test_random_genomes_grow_sound_and_varied_bodies():
    bodies = [grow(genome.forms).body for genome in random_genomes(100, seed=2)]
    assert all(Body.from_data(body.to_data()) == body for body in bodies)
    assert min(map(len, bodies)) < 4
    assert 36 < max(map(len, bodies)) <= 40
