import json
import re
import shlex
import subprocess
import sys

import numba
import pytest
import tomli_w
from click.testing import CliRunner
from scipy import stats
from tensorboard.plugins.hparams import metadata as hparams

from exapt_envs import task_ids
from exapt_evolve import load_study
from exapt_evolve.cli import main
from exapt_evolve.study.sources import built_in_studies
from tests import folders, toys

SMALL = ["board-combination", "--arms", "E0,E1200", "--scale", "0.02", "--workers", "0"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))


def exapt(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)


def fresh(*arguments):
    words = [sys.executable, "-P", "-m", "exapt_evolve", *arguments]
    return subprocess.run(words, capture_output=True, text=True, check=False)


def snapshot(path):
    return {file: file.read_bytes() for file in path.rglob("*") if file.is_file()}


def test_list_names_everything_and_loads_no_compiler():
    code = "from exapt_evolve.cli import main; import sys; main(['list'], standalone_mode=False); "
    code += "assert not {'numba', 'scipy', 'pydantic'} & set(sys.modules)"
    listing = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    names = [*task_ids(), *built_in_studies(), "catcher", "eel-swimmer"]
    assert all(name in listing.stdout for name in names)


def test_help_cuts_no_summary_short():
    assert "..." not in exapt("--help").stdout.partition("Commands:")[2]


def test_a_study_in_which_nobody_is_viable_says_so(tmp_path):
    stages = {"task": "Exapt/LEA-v0", "generations": 2}
    data = toys.study(stages, method="board-ga", runs=3)
    arm = data["arms"]["a"]
    data["arms"] = {"control": arm, "strict": arm, "easy": {**arm, "options": {"relaxed": True}}}
    (tmp_path / "dead.toml").write_text(tomli_w.dumps(data))
    warning = "control, strict: every run ended with nobody viable"
    assert warning in exapt("run", "dead.toml", "--workers", 0).stdout
    reported = " ".join(exapt("report", "runs/dead", "--no-champions").stdout.split())
    assert warning in reported
    assert "longer runs" not in reported


def test_show_gives_a_file_that_is_the_same_study(tmp_path):
    (tmp_path / "board-interlock.toml").write_text(exapt("show", "board-interlock").stdout)
    assert load_study("board-interlock.toml") == load_study("board-interlock")


def test_a_run_prints_its_table_and_fills_its_folder(tmp_path):
    shown = exapt("run", *SMALL, "--runs", 6, "--seed", 3).stdout
    out = tmp_path / "runs/board-combination"
    rows = folders.results(out)
    assert list(rows[0])[:6] == ["arm", "seed", "fitness", "evaluations", "steps", "seconds"]
    assert [(row["arm"], int(row["seed"])) for row in rows] == [
        (arm, seed) for arm in ("E0", "E1200") for seed in range(3, 9)
    ]
    control, arm = ([float(row["fitness"]) for row in half] for half in (rows[:6], rows[6:]))
    line = next(line for line in shown.splitlines() if line.startswith("E1200")).split()
    low, high = stats.ttest_1samp(arm, 0).confidence_interval()
    assert float(line[-5]) == pytest.approx((low + high) / 2, abs=0.06)
    assert float(line[-3]) == pytest.approx((high - low) / 2, abs=0.06)
    assert float(line[-2]) == pytest.approx(stats.mannwhitneyu(arm, control).pvalue, rel=0.05)
    assert "tensorboard --logdir runs/board-combination/tensorboard\n" in shown
    assert "numba" in json.loads((out / "versions.json").read_text())

    logs = out / "tensorboard/E1200/3"
    scalars = folders.scalars(logs)
    assert scalars["probe/lea"][-1] == (99, arm[0])
    assert dict(scalars["stage"]).items() >= {(23, 0), (24, 1)}
    values = [value for event in folders.events(logs) for value in event.summary.value]
    assert {"settings", "stages"} <= {v.tag for v in values}
    (start,) = (v.metadata.plugin_data for v in values if v.tag == hparams.SESSION_START_INFO_TAG)
    assert start.plugin_name == hparams.PLUGIN_NAME
    assert hparams.parse_session_start_info_plugin_data(start.content).group_name == "E1200"
    pictures = [v.image.encoded_image_string for v in values if v.tag.startswith("champion")]
    assert [picture[:4] for picture in pictures] == [b"\x89PNG"] * 2


@pytest.mark.parametrize(
    ("arguments", "mistake", "nearest"),
    [
        (["board-combinaton"], "board-combinaton", "board-combination"),
        (["board-combination", "--arms", "E0,E1201"], "E1201", "E1200"),
        ([*SMALL, "--set", "populaton=5"], "populaton", "population"),
        ([*SMALL, "--set", "method.tournamnet=5"], "tournamnet", "tournament"),
        ([*SMALL, "--set", "tasks.lea.id=Exapt/LAE-v0"], "Exapt/LAE-v0", "Exapt/LEA-v0"),
        ([*SMALL, "--set", "tasks.lea.options.relax=true"], "relax", "relaxed"),
        (
            [*SMALL, "--set", "tasks.points.id=Exapt/BalGame-v0"],
            "Exapt/BalGame-v0",
            "Exapt/BallGame-v0",
        ),
        ([*SMALL, "--set", "arms.E0.stages.0.task=leaa"], "leaa", "lea"),
        ([*SMALL, "--set", "arms.e0.population=5"], "e0", "E0"),
        ([*SMALL, "--set", 'recorders=["hybrid"]'], "hybrid", "hybrids"),
        ([*SMALL, "--method", "boardga"], "boardga", "board-ga"),
    ],
)
def test_a_mistype_names_the_nearest_choice_and_writes_nothing(
    arguments, mistake, nearest, tmp_path
):
    result = exapt("run", *arguments)
    assert result.exit_code == 1
    assert f"{mistake!r}; did you mean {nearest!r}?" in result.stderr
    assert not list(tmp_path.iterdir())


def test_another_study_or_other_files_are_never_overwritten(tmp_path):
    exapt("run", *SMALL, "--runs", 1, "--out", "first")
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes/results.csv").write_text("mine")
    before = snapshot(tmp_path)
    different = exapt("run", *SMALL, "--set", "method.tournament=3", "--out", "first")
    assert "different study (method.tournament is 2, not 3)" in different.stderr
    assert "holds other files" in exapt("run", *SMALL, "--out", "notes").stderr
    assert (different.exit_code, snapshot(tmp_path)) == (1, before)


def test_the_default_folder_steps_aside_for_a_different_study(tmp_path):
    for seed in (0, 1, 1):
        exapt("run", *SMALL, "--runs", 1, "--seed", seed)
    names = sorted(path.name for path in (tmp_path / "runs").iterdir())
    assert names == ["board-combination", "board-combination-2"]


def test_more_runs_add_seeds_and_fewer_lose_none(tmp_path):
    exapt("run", *SMALL, "--runs", 2, "--out", "grown")
    first = folders.results(tmp_path / "grown")
    for runs in (3, 1):
        exapt("run", *SMALL, "--runs", runs, "--out", "grown")
    exapt("run", *SMALL, "--runs", 3, "--out", "whole")
    assert all(row in folders.results(tmp_path / "grown") for row in first)
    assert folders.contents(tmp_path / "grown") == folders.contents(tmp_path / "whole")


def test_names_stay_text_in_paths_tables_and_csv(tmp_path):
    data = toys.study({"generations": 2}, name="../up")
    names = ["../../out", "..", "=1+1", "[bold]x", "a\\b:c"]
    data["arms"] = dict.fromkeys(names, data["arms"]["a"])
    (tmp_path / "odd.toml").write_text(tomli_w.dumps(data))
    shown = exapt("run", "odd.toml", "--workers", 0).stdout
    (out,) = (tmp_path / "runs").iterdir()
    assert sorted(path.name for path in tmp_path.iterdir()) == ["odd.toml", "runs"]
    assert len(list(out.glob("runs/*/0/result.json"))) == len(names)
    assert all(name in shown for name in names)
    assert folders.results(out)[2]["arm"] == "'=1+1"


OWN_TASK = """
from exapt_envs import register_task
from exapt_envs.board.tasks import LEA

register_task("Own/Area-v0", LEA)
"""


def test_a_task_of_your_own_is_replayed_and_reported_in_a_new_process(tmp_path):
    (tmp_path / "own_area.py").write_text(OWN_TASK)
    stage = {"task": "own_area:Own/Area-v0", "generations": 1}
    (tmp_path / "own.toml").write_text(tomli_w.dumps(toys.study(stage, method="board-ga")))
    assert fresh("run", "own.toml").returncode == 0
    assert "add --import MODULE" in exapt("replay", "runs/own").stderr
    exapt("report", "runs/own")
    assert "data:image/png" in (tmp_path / "runs/own/report.html").read_text("utf-8")
    played = fresh("replay", "runs/own", "--task", stage["task"], "--out", "own.png")
    assert (played.returncode, (tmp_path / "own.png").exists()) == (0, True)


OWN_WORLD = """
import gymnasium as gym
import numpy as np

class Lamp(gym.Env):
    metadata = {"render_modes": ["rgb_array"], "render_fps": 5}
    observation_space = action_space = gym.spaces.Box(-1, 1, (1,))

    def __init__(self, render_mode=None):
        self.render_mode = render_mode

    def reset(self, seed=None, options=None):
        return np.zeros(1, np.float32), {}

    def step(self, action):
        return np.zeros(1, np.float32), float(action[0]), True, False, {}

    def render(self):
        return np.full((8, 8, 3), 200, np.uint8)

gym.register("Own/Lamp-v0", Lamp)
"""
OWN_METHOD = """
import numpy as np

class Dial:
    kind = "dial"

    def __init__(self, level):
        self.level = level

    def act(self, observation):
        return np.float32([self.level])

    def to_data(self):
        return self.level

    @classmethod
    def from_data(cls, data):
        return cls(data)

    def parts(self):
        yield "the knob", Dial(0)

class Turner:
    def __init__(self, setup): ...

    def ask(self):
        return [Dial(0.25), Dial(0.5)]

    def tell(self, results): ...
"""


def test_the_commands_that_a_run_prints_work_for_your_own_task_and_agents(tmp_path):
    home = tmp_path / "my studies"
    home.mkdir()
    (home / "own_world.py").write_text(OWN_WORLD)
    (home / "own_method.py").write_text(OWN_METHOD)
    stages = [{"task": task, "generations": 1} for task in ("first", "last")]
    tasks = {stage["task"]: {"id": "own_world:Own/Lamp-v0"} for stage in stages}
    data = toys.study(*stages, method="own_method:Turner", tasks=tasks, population=2)
    (home / "own.toml").write_text(tomli_w.dumps(data))
    shown = fresh("run", "my studies/own.toml", "--workers", "0").stdout
    report, replay = map(shlex.split, re.findall(r"  exapt (.*)", shown))

    assert "add --import MODULE" in exapt("replay", "runs/own").stderr
    assert "add --import MODULE" in " ".join(exapt("report", "runs/own").stdout.split())
    assert not {"own_world", "own_method"} & set(sys.modules)  # a folder imports nothing itself
    without_task = fresh(*report[:2], *report[4:]).stdout
    assert "'Own/Lamp-v0' is not registered" in " ".join(without_task.split())

    assert "fitness 0.5 after 1 steps" in fresh(*replay).stdout
    assert "No new pictures" not in fresh(*report).stdout
    page = (tmp_path / "runs/own/report.html").read_text("utf-8")
    assert "its median run" in page
    assert "the knob" in page


@pytest.mark.parametrize(
    ("module", "message"),
    [("absent", "No module named"), ("absent.py", "no such file"), ("torn.py", "SyntaxError")],
)
def test_a_module_that_cannot_be_imported_is_explained(module, message, tmp_path):
    (tmp_path / "torn.py").write_text("def f(:")
    result = exapt("replay", "catcher", "--import", module)
    assert (result.exit_code, message in result.stderr) == (1, True)


def test_replay_says_once_that_it_is_compiling(monkeypatch):
    def compile_twice(films, out, speed):
        assert numba.njit(lambda: 1)() + numba.njit(lambda: 2)() == 3
        raise ValueError("enough")

    monkeypatch.setattr("exapt_evolve.replay.screening.screen", compile_twice)
    assert exapt("replay", "eel-swimmer").stderr.count("Compiling.") == 1
