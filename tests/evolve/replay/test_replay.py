"""Films of a clock, whose every frame shows its step, and of real champions."""

import io
import json

import gymnasium as gym
import imageio_ffmpeg
import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageSequence

from exapt_envs.env import TaskEnv
from exapt_evolve import Champion, run_study
from exapt_evolve.catalogue import shipped_champions
from exapt_evolve.cli import main
from exapt_evolve.replay import film as film_module
from exapt_evolve.replay import screening
from exapt_evolve.replay.casting import find_champions, recast
from exapt_evolve.replay.film import Film, side_by_side
from exapt_evolve.replay.portrait import portrait
from exapt_evolve.replay.screening import screen
from exapt_evolve.study.schema import TaskSpec
from tests import toys


class Clock(toys.Echo):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 50}  # noqa: RUF012

    def __init__(self, render_mode=None, **options):
        super().__init__(**options)
        self.render_mode = render_mode

    def render(self):
        return np.full((31, 45, 3), (self.length - self.left) % 256, np.uint8)


gym.register("Toy/Clock-v0", Clock)


def clock(length, task="Toy/Clock-v0"):
    spec = TaskSpec(id=task, options={"length": length})
    champion = Champion(kind="constant", agent=None, task=spec, seed=0, fitness=None)
    return Film(champion.with_policy(toys.Constant(2.0)))


def steps(frames):
    return [int(frame[-1, -1, 0]) for frame in frames]


def test_frames_keep_real_time_and_hold_the_end():
    film = clock(10)
    assert (film.seconds, film.ending.fitness) == (0.2, 20)
    assert steps(film.frames(25)) == [0, 2, 4, 6, 8] + [10] * 20
    assert steps(film.frames(25, speed=2.5))[:3] == [0, 5, 10]
    assert steps(film.frames(25, last=0.08))[:3] == [6, 8, 10]


def test_an_endless_episode_is_cut_off(monkeypatch):
    monkeypatch.setattr(film_module, "MAX_STEPS", 40)
    film = clock(-1)
    assert (film.ending.steps, film.ending.fitness, steps(film.frames(25))[-1]) == (40, None, 40)


def test_a_gif_holds_every_frame_for_its_time(tmp_path):
    screen([clock(200)], tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        frames = [
            (np.array(f.convert("RGB")), f.info["duration"]) for f in ImageSequence.Iterator(gif)
        ]
    assert steps(frame for frame, _ in frames)[:101] == pytest.approx(range(0, 201, 2), abs=2)
    assert sum(duration for _, duration in frames) == 4800


def test_an_mp4_of_odd_size_plays(tmp_path):
    screen([clock(200)], tmp_path / "new folder" / "a.MP4")
    about, *frames = imageio_ffmpeg.read_frames(tmp_path / "new folder" / "a.MP4")
    assert (about["size"], about["fps"], len(frames)) == ((46, 32), 25, 120)
    assert frames[50][0] == pytest.approx(100, abs=3)


def test_a_shorter_film_waits_beside_a_longer_one(tmp_path):
    screen([clock(200), clock(6)], tmp_path / "a.gif")
    with Image.open(tmp_path / "a.gif") as gif:
        gif.seek(60)
        bottom = np.array(gif.convert("RGB"))[-1, :, 0].astype(int)
    assert bottom[[0, -1]] == pytest.approx([120, 6], abs=3)


def test_a_portrait_is_a_short_film_of_the_end():
    content, extension = portrait(clock(1000).champion)
    assert extension == "gif"
    assert Image.open(io.BytesIO(content)).n_frames == 60


def test_a_portrait_is_drawn_small_where_the_task_can(monkeypatch):
    sizes, render = set(), TaskEnv.render

    def watched(env):
        sizes.add((frame := render(env)).shape)
        return frame

    monkeypatch.setattr(TaskEnv, "render", watched)
    (jumper,) = find_champions("jumper")
    portrait(recast(jumper, None, {"horizon": 10}))
    assert sizes == {(240, 320, 3)}


def test_a_film_too_large_for_memory_is_refused_but_as_an_mp4(tmp_path, monkeypatch):
    monkeypatch.setattr(screening, "MAX_PIXELS", 31 * 45 * 40)
    with pytest.raises(ValueError, match=r"write an \.mp4, or give a speed above 3"):
        screen([clock(200)], tmp_path / "a.gif")
    screen([clock(200)], tmp_path / "a.gif", speed=3)
    screen([clock(200)], tmp_path / "a.mp4")
    assert len(list(tmp_path.iterdir())) == 2


def test_a_window_shows_the_frames_until_it_is_closed(monkeypatch):
    pygame = pytest.importorskip("pygame")
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    shown = []

    def flip():
        shown.append(pygame.display.get_surface().get_at((0, 0))[0])
        if len(shown) in (3, 5):
            key = pygame.K_SPACE if len(shown) == 3 else pygame.K_ESCAPE
            pygame.event.post(pygame.event.Event(pygame.KEYDOWN, key=key))

    monkeypatch.setattr(pygame.display, "flip", flip)
    screen([clock(20)], None)
    assert shown == [0, 2, 4, 4, 4]


def test_an_environment_that_cannot_draw_says_so(tmp_path):
    with pytest.raises(ValueError, match="no rgb_array mode"):
        screen([clock(3, "Toy/Echo-v0")], tmp_path / "a.gif")
    assert not list(tmp_path.iterdir())


@pytest.fixture(scope="module")
def boards(tmp_path_factory):
    settings = {"runs": 3, "scale": 0.02, "arms": ["E0", "E1200"], "overrides": {"pictures": 0}}
    return run_study("board-combination", tmp_path_factory.mktemp("boards"), workers=0, **settings)


def replay(*arguments):
    return CliRunner().invoke(main, ["replay", *map(str, arguments)])


def test_a_study_replays_its_best_run_and_overwrites_nothing(boards, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / f"{boards.path.name}.gif").write_text("mine")
    result = replay(boards.path)
    assert f"fitness {max(row['fitness'] for row in boards.results())} after" in result.output
    assert (tmp_path / f"{boards.path.name}.gif").read_text() == "mine"
    assert Image.open(tmp_path / f"{boards.path.name}-2.gif").n_frames > 10


def test_stages_and_other_tasks(boards, tmp_path):
    before, after = find_champions(boards.path, "E1200", 1, stages=True)
    assert (before.origin["generation"], after.origin["generation"]) == (23, 99)
    history = boards.run("E1200", 1).history()
    out = tmp_path / "a.png"
    result = replay(boards.run("E1200", 1).path, "--task", "Exapt/BallGame-v0", "--out", out)
    assert f"fitness {history['probe_points'][-1]:.6g} after" in result.output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--arm", "E120"], "did you mean 'E1200'"),
        (["--run", "9"], "no finished run with seed 9"),
        (["--out", "a.avi"], "must end in .gif"),
        (["--task", "CartPole-v1"], "spaces differ"),
        (["--set", "relaxd=true"], "did you mean 'relaxed'"),
        (["--episode", "4"], "episodes are 0 to 0"),
        (["--speed", "0"], "give a speed above"),
    ],
)
def test_mistakes_are_named(boards, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    result = replay(boards.path, *arguments)
    assert (result.exit_code, message in result.output) == (1, True), result.output
    assert not list(tmp_path.iterdir())


def test_what_is_no_champion_is_refused(tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"format": 1}))
    assert "cannot open the champion" in replay(tmp_path / "a.json").output
    assert "neither a study" in replay(tmp_path).output
    assert "unknown file, folder or shipped champion" in replay("nobody").output


@pytest.mark.parametrize("name", shipped_champions())
def test_shipped_champions_replay_by_name(name, tmp_path):
    result = replay(name, "--out", tmp_path / "a.png")
    assert result.exit_code == 0, result.output
    assert np.array(Image.open(tmp_path / "a.png")).std() > 10


def test_narrow_films_keep_the_ends_of_their_captions():
    def sheet(generation):
        reels = [iter([np.zeros((10, 150, 3), np.uint8)]) for _ in range(2)]
        caption = f"BallGameLEA: exaptive, seed 3, generation {generation}"
        return next(side_by_side(reels, [caption] * 2))

    assert not np.array_equal(sheet(1199), sheet(1198))
    assert not sheet(1199)[-10:, :150].any()
