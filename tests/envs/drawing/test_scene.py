"""The renderer against geometry worked by hand, and against plain ray casting."""

import math

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from exapt_envs.drawing import DAYLIGHT, UNDERWATER, Camera, Scene

BLACK, WHITE = (0, 0, 0), (1, 1, 1)
RED, GREEN, BLUE = np.eye(3)
# Black shapes on a white sky, so that a pixel's darkness is the share of it that is covered.
SILHOUETTE = DAYLIGHT._replace(
    zenith=WHITE, horizon=WHITE, nadir=WHITE, sunlight=BLACK, haze_from=50, haze_to=60
)
NIGHT = SILHOUETTE._replace(zenith=BLACK, horizon=BLACK, nadir=BLACK)
# 100 pixels square with a right angle of view: a unit at depth d is 50 / d pixels.
ALONG_Y = Camera((0, -5, 0), (0, 0, 0), field_of_view=90)


def covered(scene, camera=ALONG_Y):
    return 1 - (scene.render(camera, 100, 100)[..., 0] / 255) ** 2


def test_a_box_covers_the_pixels_that_perspective_gives():
    scene = Scene(SILHOUETTE)
    scene.boxes([0.5, 1, 1], [1.5, 1, 2], BLACK)  # its front: x -1 to 2, z -1 to 3, at depth 5
    expected = np.zeros((100, 100))
    expected[20:60, 40:70] = 1
    np.testing.assert_array_equal(covered(scene), expected)


@pytest.mark.parametrize("quarters", [1, 2, 3])
def test_an_edge_is_smoothed_by_the_share_of_the_pixel_that_it_covers(quarters):
    scene = Scene(SILHOUETTE)
    scene.boxes([0, 1, 0], [1 + quarters / 40, 1, 1], BLACK)
    assert covered(scene)[50, 59:62] == pytest.approx([1, quarters / 4, 0], abs=0.01)


def test_a_sphere_fills_the_circle_of_its_tangent_cone():
    scene = Scene(SILHOUETTE)
    scene.spheres([0, 0, 0], 3, BLACK)  # a 3-4-5 triangle: the cone's slope is 3/4
    assert covered(scene).sum() == pytest.approx(math.pi * 37.5**2, rel=0.002)


def test_a_rod_joins_its_ends():
    scene = Scene(SILHOUETTE)
    scene.rods([-2, 0.1, 1], [3, 0.1, 1], 0.1, BLACK)
    rows, columns = np.nonzero(covered(scene) > 0.5)
    assert (rows.min(), rows.max(), columns.min(), columns.max()) == (39, 40, 30, 79)


def test_a_floor_that_reaches_behind_the_eye_is_clipped():
    scene = Scene(SILHOUETTE)
    scene.mesh([[-99, -99, -1], [99, -99, -1], [99, 5, -1], [-99, 5, -1]], [[0, 1, 2, 3]], BLACK)
    picture = covered(scene)  # its far edge is 1 below the eye at depth 10
    assert picture[55:].min() == 1
    assert picture[:55].max() == 0


@pytest.mark.parametrize(("depth", "seen"), [(0.06, 1), (0.04, 0), (-1, 0)])
def test_the_near_plane_is_a_hundredth_of_the_way_to_the_target(depth, seen):
    scene = Scene(SILHOUETTE)
    scene.mesh([[-9, depth - 5, -9], [9, depth - 5, -9], [0, depth - 5, 9]], [[0, 1, 2]], BLACK)
    assert (covered(scene) == seen).all()


def test_a_bent_mesh_has_no_cracks():
    grid = np.mgrid[-8:9, -8:9].reshape(2, -1).T
    bumps = np.random.default_rng(0).random(len(grid))
    first = np.arange(17 * 17).reshape(17, 17)[:-1, :-1].reshape(-1, 1)
    scene = Scene(SILHOUETTE)
    scene.mesh(np.c_[grid[:, 0], bumps, grid[:, 1]], first + np.array([0, 1, 18, 17]), BLACK)
    assert covered(scene).min() == 1


def box_depths(eye, rays, centre, half_size, rotation):
    start, steps = (eye - centre) @ rotation, rays @ rotation
    ends = np.sort([(-half_size - start) / steps, (half_size - start) / steps], 0)
    enter, leave = ends[0].max(-1), ends[1].min(-1)
    return np.where((enter < leave) & (enter > 0), enter, np.inf)


def sphere_depths(eye, rays, centre, radius):
    along = rays @ (centre - eye)
    inside = radius**2 - ((centre - eye) ** 2).sum() + along**2
    return np.where((inside > 0) & (along > 0), along - np.sqrt(np.abs(inside)), np.inf)


@pytest.mark.parametrize("seed", range(8))
def test_each_pixel_shows_the_shape_that_a_ray_meets_first(seed):
    rng = np.random.default_rng(seed)
    centres, sizes = rng.uniform(-1.5, 1.5, (3, 3)), rng.uniform(0.4, 1.6, (3, 3))
    rotations = Rotation.random(2, rng=rng).as_matrix()
    camera = Camera.orbit([0, 0, 0], 7, rng.uniform(0, 360), rng.uniform(-80, 80))
    scene = Scene(NIGHT)
    scene.boxes(centres[:2], sizes[:2], [RED, GREEN], rotations)
    scene.spheres(centres[2], sizes[2, 0], BLUE)
    picture = scene.render(camera, 120, 90)

    forward = -camera.eye / 7
    right = np.cross(forward, [0, 0, 1]) / np.hypot(*forward[:2])
    down, across = (np.mgrid[-45:45, -60:60][..., None] + 0.5) * math.tan(math.radians(20)) / 45
    rays = forward + across * right - down * np.cross(right, forward)
    rays /= np.linalg.norm(rays, axis=-1, keepdims=True)
    depths = [box_depths(camera.eye, rays, centres[n], sizes[n], rotations[n]) for n in (0, 1)]
    depths.append(sphere_depths(camera.eye, rays, centres[2], sizes[2, 0]))
    met = np.isfinite(np.min(depths, 0))
    shown = np.take_along_axis(picture, np.argmin(depths, 0)[..., None], 2)[..., 0] > 0
    assert met.sum() > 500
    assert shown[met].mean() > 0.998
    assert (picture[~met].max(1) > 0).mean() < 0.03  # only smoothed edges


@pytest.mark.parametrize("shape", ["box", "sphere"])
def test_a_shadow_falls_away_from_the_sun(shape):
    look = NIGHT._replace(towards_sun=(-1, 0, 1), sunlight=WHITE, skylight=BLACK, bounce=BLACK)
    scene = Scene(look)
    scene.ground(square=0, colour=WHITE)
    if shape == "box":
        scene.boxes([-1, 1, 2], [0.5, 1, 0.001], BLACK)
    else:
        scene.spheres([-1, 1, 2], 0.5, BLACK)
    light = (scene.render(Camera((0, 0, 5), (0, 0, 0), 90), 200, 200)[:, 100:, 0] / 255) ** 2
    assert light.max() == pytest.approx(math.sqrt(0.5), abs=0.01)  # Lambert's law at 45 degrees
    shadow = 1 - light / light.max()
    area = 2 if shape == "box" else math.pi * 0.25 * math.sqrt(2)
    assert shadow.sum() / 20**2 == pytest.approx(area, rel=0.05)
    middle = (np.indices(shadow.shape) * shadow).sum((1, 2)) / shadow.sum() + 0.5
    assert middle == pytest.approx([100 - 20, 20], abs=1)  # at x = 1, y = 1


def test_mapping_shadows_only_around_the_shapes_changes_nothing():
    scene, camera = Scene(), Camera.orbit([0, 0, 1], 9)
    scene.ground()
    scene.boxes([1, 0, 1], [0.5, 1, 0.7], RED, Rotation.random(1, rng=0).as_matrix())
    scene.spheres([-1, 1, 0.8], 0.6, BLUE)
    cropped = scene.render(camera, 130, 100).astype(int)
    scene.spheres(999 * np.vstack([np.eye(3), -np.eye(3)]), 0, RED)  # now the maps are whole
    assert np.abs(scene.render(camera, 130, 100) - cropped).max() <= 1


def test_chequers_have_their_size_and_haze_hides_the_distance():
    scene = Scene(SILHOUETTE)
    scene.ground(square=2)
    line = scene.render(Camera((0, 0, 5), (0, 0, 0), 90), 100, 100)[40, :, 0].astype(int)
    assert (np.flatnonzero(np.abs(np.diff(line)) > 4) + 1).tolist() == [10, 30, 50, 70, 90]
    scene.boxes([0, 302, 0], [999, 1, 999], BLACK)
    assert covered(scene, Camera((0, -5, 1), (0, 0, 1)))[:45].max() == 0


@pytest.mark.parametrize("look", [DAYLIGHT, UNDERWATER])
@pytest.mark.parametrize("wild", [np.nan, np.inf, -1e300])
def test_an_exploded_shape_is_left_out(look, wild):
    scene = Scene(look)
    scene.ground(-1)
    before = scene.render(ALONG_Y, 40, 30)
    scene.boxes([wild, 0, 0], 1, RED)
    scene.spheres([0, wild, 0], 1, RED)
    scene.rods([0, 0, 0], [0, 0, 0], 1, RED)
    scene.mesh([[wild, 0, 0], [wild, 1, 0], [wild, wild, 1]], [[0, 1, 2]], RED)
    np.testing.assert_array_equal(scene.render(ALONG_Y, 40, 30), before)


def test_impossible_views_are_refused():
    with pytest.raises(ValueError, match="apart from its target"):
        Scene().render(Camera((1, 1, 1), (1, 1, 1)))
    with pytest.raises(ValueError, match="4096 pixels"):
        Scene().render(ALONG_Y, 10**6, 10)
