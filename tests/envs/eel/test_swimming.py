import gymnasium as gym
import numpy as np
import pytest

from benchmarks.peers import eel_numpy
from exapt_envs.eel import senses
from exapt_envs.eel.picture import vertices
from exapt_envs.task import FITNESS

TOP, RIGHT, BOTTOM, LEFT = range(4)


def wave(period=40, wavelength=8, faces=(RIGHT, LEFT), steps=200):
    """Antiphase square waves, which run from head to tail if the wavelength is positive."""
    phase = np.arange(steps)[:, None] / period - np.arange(8) / wavelength
    first_half = (phase + 1e-9) % 1 < 0.5
    actions = np.zeros((steps, 8, 4), np.float32)
    actions[..., faces[0]], actions[..., faces[1]] = first_half, ~first_half
    return actions.reshape(steps, 32)


def noise(steps, seed=0):
    return np.random.default_rng(seed).uniform(-1, 1, (steps, 32)).astype(np.float32)


def start(name="EelSwim", seed=0, **options):
    env = gym.make(f"exapt_envs:Exapt/{name}-v0", **options).unwrapped
    return env, env.reset(seed=seed)[0]


def swim(actions, name="EelSwim", **options):
    env, _ = start(name, horizon=len(actions), **options)
    total = 0
    for action in actions:
        observation, reward, terminated, truncated, info = env.step(action)
        total += reward
        if terminated:
            break
    assert terminated and not truncated and observation in env.observation_space
    assert total == pytest.approx(env.task.episode_return(env.task.judge(env.state)), abs=1e-9)
    return {**info, "return": total, "observation": observation, "env": env}


@pytest.mark.parametrize("options", [{}, {"shared_strut": "sum"}, {"water": 0.3}])
def test_it_moves_as_a_float64_numpy_eel_does(options):
    actions, plain = noise(25), eel_numpy.Shoal(1, np.float64, **options)
    for action in actions:
        plain.step(action[None])
    points = vertices(swim(actions, **options)["env"].state[0])
    assert len(eel_numpy.SPRINGS) == 150
    assert np.abs(points - eel_numpy.REST).max() > 0.05
    np.testing.assert_allclose(points, plain.position[..., 0].T, atol=1e-4)


def test_without_water_the_centre_of_mass_stays_put():
    end = swim(wave(6, 4), water=0)
    assert not end["collapsed"]
    assert np.abs([end["x"], end["y"], end["z"]]).max() < 1e-4


@pytest.mark.parametrize("water", [0, 1])
def test_without_muscles_energy_only_falls(water):
    env, _ = start(water=water)
    for action in noise(10):
        env.step(action)
    energies = []
    for _ in range(100):
        env.step(np.zeros(32))
        lengths = np.linalg.norm(eel_numpy.SPAN @ vertices(env.state[0]), axis=1)
        elastic = eel_numpy.SPRINGS[:, 2] @ (lengths - eel_numpy.REST_LENGTH) ** 2
        energies.append((elastic + 20 * np.square(env.state["velocity"], dtype=float).sum()) / 2)
    assert (np.diff(energies) < 0).all()
    assert energies[-1] < energies[0] / 10


@pytest.mark.parametrize(("period", "wavelength"), [(6, 4), (40, 8)])
class TestScriptedWaves:
    def test_they_swim_a_body_length_and_backward_when_reversed(self, period, wavelength):
        assert swim(wave(period, wavelength))["body_lengths"] > 1
        assert swim(wave(period, -wavelength))["body_lengths"] < -1

    def test_a_quarter_of_the_time_step_changes_little(self, period, wavelength):
        actions = wave(period, wavelength)
        assert swim(actions)["x"] == pytest.approx(swim(actions, substeps=80)["x"], rel=0.01)

    def test_turning_the_gait_turns_the_path(self, period, wavelength):
        level, upright = (swim(wave(period, wavelength, f)) for f in [(RIGHT, LEFT), (TOP, BOTTOM)])
        assert upright["x"] == pytest.approx(level["x"], rel=1e-4)
        assert upright["z"] == pytest.approx(-level["y"], abs=1e-3)


def test_random_actions_and_rest_go_nowhere():
    assert abs(swim(noise(200))["body_lengths"]) < 0.02
    resting = swim(-np.ones((200, 32)))
    assert abs(resting["fitness"]) < 1e-4 and resting["energy"] == 0


@pytest.mark.parametrize(
    ("face", "toward"), [(TOP, (0, 1)), (RIGHT, (-1, 0)), (BOTTOM, (0, -1)), (LEFT, (1, 0))]
)
def test_a_motor_bends_the_body_toward_its_face(face, toward):
    points = vertices(swim(np.tile(np.eye(4)[face], (10, 8)))["env"].state[0])
    bend = (points[:4].mean(axis=0) - points[16:20].mean(axis=0))[1:]
    np.testing.assert_allclose(bend / np.linalg.norm(bend), toward, atol=1e-3)


def test_energy_is_the_work_of_shortening_and_costs_its_weight():
    first = swim(np.ones((1, 32)))
    lengths = np.linalg.norm(eel_numpy.SPAN[:32] @ vertices(first["env"].state[0]), axis=1)
    assert first["energy"] == pytest.approx(25 * (0.8**2 - lengths**2).clip(0).sum() / 2, rel=1e-4)
    free, paying = swim(wave()), swim(wave(), energy_weight=0.01)
    assert free["fitness"] == free["x"] == paying["x"]
    assert paying["fitness"] == pytest.approx(free["x"] - 0.01 * free["energy"])


@pytest.mark.parametrize(
    "options", [{"muscle": 200}, {"substeps": 1, "muscle": 1e4}, {"substeps": 12}]
)
def test_a_collapse_ends_the_episode_with_the_papers_penalty(options):
    end = swim(wave(6, 4), render_mode="rgb_array", **options)
    assert (end["fitness"], end["collapsed"]) == (-10_000, 1)
    assert -11 < end["return"] <= -10
    assert end["env"].state["steps"] < 200
    assert np.isfinite(vertices(end["env"].state[0])).all()


@pytest.mark.parametrize(
    ("side", "seed", "sign"),
    [("left", 1, 1), ("right", 0, -1), ("either", 0, 1), ("either", 1, -1)],
)
def test_the_goal_is_seen_where_it_lies(side, seed, sign):
    _, observation = start("EelSeek", seed, side=side)
    expected = [0, 0, 0, 1, 0, 0, 0.5, sign * 3**0.5 / 2, 0, 1 / 3, 1]
    np.testing.assert_allclose(observation[senses.VELOCITY :], expected, atol=1e-6)


def test_seeking_pays_for_the_distance_closed_and_can_judge_a_swimmer():
    end, goal = (
        swim(wave(), "EelSeek", bearing=30, distance=3),
        19.2 * np.array([3**0.5 / 2, 0.5, 0]),
    )
    assert end["fitness"] == pytest.approx(19.2 - np.linalg.norm(goal - [end[k] for k in "xyz"]))
    assert end["env"].task.judge(swim(wave())["env"].state)[FITNESS] == end["fitness"]


def test_the_senses_match_the_body():
    end = swim(wave(steps=50))
    eel, observation = end["env"].state[0], end["observation"]
    spans = eel_numpy.SPAN[:32] @ vertices(eel)
    lengths = np.linalg.norm(spans, axis=1)
    velocities = eel["velocity"].T.reshape(36, 3)
    rates = (eel_numpy.SPAN[:32] @ velocities * spans).sum(axis=1) / lengths
    strain, rate = observation[:64].reshape(2, 4, 8).transpose(0, 2, 1).reshape(2, 32)
    np.testing.assert_allclose(strain, 10 * (lengths / 0.8 - 1), atol=1e-4)
    np.testing.assert_allclose(rate, 10 * rates / 0.8, atol=1e-4)
    heading = observation[senses.HEADING :][:3]
    assert observation[senses.VELOCITY] == pytest.approx(
        20 * velocities.mean(axis=0) @ heading, abs=1e-5
    )
    assert observation[senses.TIME_LEFT] == 0


def test_only_working_muscles_are_red():
    def red(actions):
        frame = swim(actions, render_mode="rgb_array")["env"].render().astype(int)
        return (frame[..., 0] > frame[..., 1] + 80).sum()

    assert red(np.zeros((1, 32))) == 0
    assert red(np.ones((1, 32))) > 2000


def test_a_collapse_in_one_lane_disturbs_no_other():
    count, options = 16 + 6, {"muscle": 200, "horizon": 12}
    actions = np.array([noise(12, seed) * 0.1 for seed in range(count)])
    actions[[3, 17]] = wave(6, 4, steps=12)
    envs = gym.make_vec("exapt_envs:Exapt/EelSwim-v0", count, **options)
    envs.reset(seed=0)
    observations, _, terminated, _, _ = zip(*map(envs.step, actions.swapaxes(0, 1)), strict=True)
    for lane, last in enumerate(np.argmax(terminated, axis=0)):
        alone = swim(actions[lane], muscle=200)
        assert alone["collapsed"] == (lane in (3, 17)) == (last < 11)
        assert np.array_equal(observations[last][lane], alone["observation"])
