"""Real processes, stopped in every way that a long study meets."""

import contextlib
import errno
import random
import signal
import subprocess
import sys
import time

import psutil
import pytest

from exapt_evolve import RunsFailed, run_study
from exapt_evolve.storage import run_writer
from tests import folders, toys
from tests.small_studies import command_line, small

CHANGES = {"arms": ["two-niches"], "runs": 2, "scale": 0.5, "overrides": {"pictures": 0}}
COMMAND = ["run", "board-speciation", "--arms=two-niches", "--runs=2", "--scale=0.5"]
COMMAND += ["--set=pictures=0", "--checkpoint-seconds=0.002"]


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    out = tmp_path_factory.mktemp("undisturbed")
    return folders.contents(run_study("board-speciation", out, quiet=True, **CHANGES).path)


def start(out, *options, command=COMMAND, start_method=None):
    code = f"import multiprocessing as m; m.set_start_method({start_method!r}); "
    code += "from exapt_evolve.cli import main; main()"
    words = [sys.executable, "-c", code, *command, f"--out={out}", *options]
    return psutil.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)


def wait_for_checkpoint(process, out):
    """Until the command has written a checkpoint of its own."""
    since = time.time()
    while process.poll() is None:
        with contextlib.suppress(FileNotFoundError):
            if any(file.stat().st_mtime > since for file in out.glob("runs/*/*/checkpoint.zip")):
                return
        time.sleep(0.02)


def stop(process, how=signal.SIGKILL):
    """Signal the command alone, see that its workers go too, and give what it said."""
    workers = process.children(recursive=True) if process.poll() is None else []
    with contextlib.suppress(psutil.NoSuchProcess):
        process.send_signal(how)
    said = process.communicate(timeout=10)[1]  # which waits for every holder of the pipe
    time.sleep(0.1)
    for worker in workers:
        with contextlib.suppress(psutil.NoSuchProcess):
            assert worker.status() == psutil.STATUS_ZOMBIE
    return said


def finish(out):
    return folders.contents(run_study("board-speciation", out, workers=2, **CHANGES).path)


@pytest.mark.parametrize(
    ("name", "generations"),
    [
        ("board-speciation", 200),
        ("regression-derivative", 200),
        ("maze-runner", 100),
        ("navigator-collect", 100),
        ("eel-seek", 100),
        ("creature-sphere-transport", 30),
    ],
)
def test_killing_the_command_changes_no_result(tmp_path, name, generations):
    study, out = small(name, generations), tmp_path / "killed"
    expected = folders.contents(run_study(study, tmp_path / "whole", workers=1, quiet=True).path)
    command = ["run", *command_line(name, generations), "--runs=1", "--checkpoint-seconds=0"]
    moments, kills = random.Random(0), 0
    for workers, start_method in [(1, None), (4, None), (2, "spawn"), (2, None)]:
        process = start(out, f"--workers={workers}", command=command, start_method=start_method)
        wait_for_checkpoint(process, out)
        time.sleep(moments.uniform(0, 0.02))
        stop(process)
        kills += process.returncode == -signal.SIGKILL
    assert kills
    assert folders.contents(run_study(study, out, workers=2, quiet=True).path) == expected


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_a_polite_stop_says_how_to_go_on(tmp_path, how):
    process = start(tmp_path, "--scale=100")
    wait_for_checkpoint(process, tmp_path)
    assert "repeat the command" in stop(process, how)
    assert process.returncode == 130


def test_a_busy_folder_is_refused(tmp_path):
    process = start(tmp_path, "--scale=100", "--workers=1")
    wait_for_checkpoint(process, tmp_path)
    with pytest.raises(ValueError, match="busy"):
        run_study("board-speciation", tmp_path, **{**CHANGES, "scale": 100})
    stop(process)


def test_a_full_disk_then_damaged_files_lose_nothing(tmp_path, undisturbed, monkeypatch, capsys):
    write, checkpoints = run_writer.write_atomically, []

    def nearly_full(path, content, durable=False):
        checkpoints.extend([path] * (path.match("1/checkpoint.zip")))
        if len(checkpoints) == 3:
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content, durable)

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(run_writer, "write_atomically", nearly_full)
        run_study("board-speciation", tmp_path, workers=1, checkpoint_seconds=0, **CHANGES)
    assert [row["seed"] for row in folders.results(tmp_path)] == ["0"]
    run = tmp_path / "runs/two-niches/1"
    damaged = bytearray((run / "checkpoint-earlier.zip").read_bytes())
    damaged[len(damaged) // 2] ^= 1
    (run / "checkpoint.zip").write_bytes(damaged)
    (tmp_path / "runs/two-niches/0/history.csv").write_text("")
    assert finish(tmp_path) == undisturbed
    said = capsys.readouterr().err
    assert "seed 0: its result is damaged, so it starts again" in said
    assert "seed 1: the checkpoint is damaged" in said
    assert "goes on from the one before" in said


def troubled(tmp_path, trouble, times):
    (tmp_path / "marks").mkdir()
    method = {
        "name": toys.Troubled,
        "trouble": trouble,
        "times": times,
        "marks": tmp_path / "marks",
    }
    return toys.study({"generations": 4}, method=method, runs=2)


@pytest.mark.parametrize(
    ("trouble", "words"), [("crash", "worker died"), ("hang", "took over 3 s")]
)
def test_a_lost_worker_is_replaced_and_its_run_retried(tmp_path, trouble, words, capsys):
    folder = run_study(troubled(tmp_path, trouble, 1), tmp_path / "out", workers=1, patience=3)
    assert [row["fitness"] for row in folder.results()] == [3, 3]
    assert folder.run("a", 0).history()["generation"].tolist() == [0, 1, 2, 3]
    said = capsys.readouterr().err
    assert words in said
    assert "it has no checkpoint, so it starts again" in said


def test_a_run_that_keeps_crashing_is_reported_and_the_rest_finish(tmp_path):
    with pytest.raises(RunsFailed, match="seed 0, given up after 3 attempts") as caught:
        run_study(troubled(tmp_path, "crash", 3), tmp_path / "out", workers=1, quiet=True)
    assert [row["seed"] for row in caught.value.folder.results()] == [1]


@pytest.fixture
def cluster():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with distributed.LocalCluster(n_workers=2, **options) as started:
        yield started


def test_a_dask_cluster_that_loses_a_worker(tmp_path, undisturbed, cluster):
    process = start(tmp_path, f"--scheduler={cluster.scheduler_address}")
    for seed in (0, 1):
        while process.poll() is None and not any(tmp_path.glob(f"runs/*/{seed}/checkpoint.zip")):
            time.sleep(0.02)
    psutil.Process(cluster.workers[0].pid).kill()
    said = process.communicate(timeout=120)[1]
    assert process.returncode == 0, said
    assert "trying again" in said
    assert folders.contents(tmp_path) == undisturbed


def test_a_hung_dask_worker_is_restarted(tmp_path, cluster, capsys):
    study, address = troubled(tmp_path, "hang", 1), cluster.scheduler_address
    folder = run_study(study, tmp_path / "out", scheduler=address, patience=5)
    assert [row["fitness"] for row in folder.results()] == [3, 3]
    assert "took over 5 s" in capsys.readouterr().err
