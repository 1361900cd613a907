"""Reports on made-up studies whose truth is known."""

import csv
import re
import shutil
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import stats

from exapt_evolve import run_study
from exapt_evolve.analysis.transfer import transfer_study
from exapt_evolve.cli import main
from exapt_evolve.report.blocks import Chart, Finding, Gallery, Note, number
from exapt_evolve.report.page import write_report
from tests import folders, toys

NASTY = '=<img src=x onerror="a()">$^$_'
# Climber moves about 1 a generation, in the direction that pays.
TASKS = {
    name: {"id": toys.ECHO, "options": {"gain": gain}}
    for name, gain in {"up": 1.0, "steep": 2.0, "down": -1.0}.items()
}


def arm(*stages, **keys):
    return {"stages": [{"task": task, "generations": length} for task, length in stages], **keys}


def run(path, arms, runs=8, method="tests.toys:Climber", **keys):
    study = {"runs": runs, "population": 4, "method": method, "tasks": TASKS, "arms": arms, **keys}
    return run_study(study, path, workers=0, quiet=True)


def table(report, name):
    with (report.path.with_suffix("") / f"{name}.csv").open(encoding="utf-8", newline="") as file:
        return {row["arm"]: row for row in csv.DictReader(file)}


def blocks(report, kind):
    return [b for section in report.sections.values() for b in section if isinstance(b, kind)]


@pytest.fixture(scope="module")
def known(tmp_path_factory):
    arms = {
        "control": arm(("up", 10)),
        "longer": arm(("steep", 12), ("up", 10)),
        "misled": arm(("down", 5), ("up", 5)),
        NASTY: arm(("steep", 5), ("up", 5)),
    }
    keys = {"name": "<script>a()</script>", "description": "</p><b>", "probes": ["up"]}
    return write_report(run(tmp_path_factory.mktemp("known"), arms, **keys))


def test_the_verdicts_come_first_and_are_right(known):
    found = {each.subject: each for each in blocks(known, Finding)}
    assert next(iter(known.sections)) == "Verdict"
    assert [each.word for each in found.values()] == ["helped", "hurt", "undecided"]
    assert "2.20 times the evaluations" in found["longer"].text
    assert "budget" not in found["misled"].text
    assert "seeds an arm" in found[NASTY].text


def test_the_statistics_are_scipys_on_results_csv(known):
    outcomes = {}
    for row in folders.results(known.path.parent):
        outcomes.setdefault(row["arm"], []).append(float(row["fitness"]))
    control = outcomes.pop("control")
    rows = table(known, "verdicts")
    assert rows.keys() == outcomes.keys()
    for name, values in outcomes.items():
        test = stats.mannwhitneyu(values, control)
        interval = stats.bootstrap(
            (values, control),
            lambda a, b, axis: a.mean(axis) - b.mean(axis),
            n_resamples=4999,
            method="percentile",
            rng=0,
        ).confidence_interval
        columns = "p", "chance of winning", "advantage", "advantage low", "advantage high"
        expected = test.pvalue, test.statistic / 64, np.mean(values) - np.mean(control), *interval
        assert [float(rows[name][column]) for column in columns] == pytest.approx(expected)
    assert float(rows["longer"]["Holm p"]) == pytest.approx(3 * float(rows["longer"]["p"]))


def test_transfer_and_forgetting_are_labelled_from_the_data(known):
    kinds = {name: row["kind"] for name, row in table(known, "forgetting").items()}
    assert (kinds["longer"], kinds["misled"]) == ("cumulative", "replacement")
    arrival = {name: row["on arrival"] for name, row in table(known, "forward-transfer").items()}
    assert float(arrival["longer"]) == pytest.approx(12, abs=3)
    assert float(arrival["misled"]) == pytest.approx(-5, abs=2)
    charts = {chart.name for chart in blocks(known, Chart)}
    assert charts >= {"curves", "curves-by-budget", "lead", "threshold", "held-out", "paths"}


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def test_names_stay_text_and_nothing_is_fetched(known):
    page = Page(known.path)
    assert NASTY in page.text
    assert "<script>a()</script>" in page.text
    assert "script" not in page.tags
    for name, value in page.attributes:
        assert not name.startswith("on")
        assert name != "src" or value.startswith("data:")
        if name == "href" and not value.startswith(("#", "data:")):
            assert (known.path.parent / value).is_file()
    assert (
        NASTY in ElementTree.parse(known.path.with_suffix("") / "outcomes.svg").getroot().itertext()
    )
    for file in known.path.with_suffix("").glob("*.csv"):
        cells = [cell for row in csv.reader(file.read_text("utf-8").splitlines()) for cell in row]
        assert not any(re.match(r"[=+@]|-\D", cell) for cell in cells), file


def test_agents_that_cannot_be_opened_are_excused(known):
    assert any("No new pictures" in note.text for note in blocks(known, Note))
    assert not blocks(known, Gallery)


def test_curves_are_worked_out_exactly(tmp_path):
    # Counter's best in generation g is g on `up`, and 2 g on `steep`.
    arms = {"control": arm(("up", 10)), "steeper": arm(("up", 3), ("steep", 4))}
    report = write_report(run(tmp_path, arms, 1, "tests.toys:Counter"), threshold=10)
    peak, times = table(report, "peak-lead")["steeper"], table(report, "threshold")
    assert (peak["peak lead"], peak["at generation"]) == ("6", "6")
    assert [times["steeper"][f"median {unit}"] for unit in ("generation", "evaluations")] == [
        "5",
        "24",
    ]
    assert (times["control"]["never"], times["control"]["median generation"]) == ("1", "")
    assert "only one seed" in Page(report.path).text


def test_sections_with_nothing_to_show_are_left_out(tmp_path):
    """A method that asks for few agents at once has no inviable ones, and a table no test rows."""
    (tmp_path / "line.csv").write_text("x,y\n" + "".join(f"{x},{2 * x}\n" for x in range(9)))
    options = {"data": str(tmp_path / "line.csv")}
    stage = {"task": "Exapt/Regression-v0", "options": options, "generations": 1}
    study = toys.study(stage, method={"name": toys.Counter, "size": 2}, pictures=0)
    folder = run_study(study, tmp_path / "out", workers=0, quiet=True)
    assert not {"Niches", "Held-out tests"} & write_report(folder, champions=False).sections.keys()


def test_folders_and_controls_are_compared(tmp_path):
    arms = {"exaptive": arm(("steep", 8), ("up", 2))}
    run(tmp_path / "climber", arms, controls=["fresh-start"], test={"episodes": 0})
    run(tmp_path / "counter", arms, method="tests.toys:Counter", population=1)
    result = CliRunner().invoke(
        main, ["report", str(tmp_path / "climber"), str(tmp_path / "counter")]
    )
    assert result.exit_code == 0, result.output
    with (tmp_path / "climber/comparison/verdicts.csv").open() as file:
        rows = [row[:3] for row in csv.reader(file)]
    assert rows[1] == ["climber: exaptive", "climber: exaptive-fresh-start", "helped"]
    assert rows[2][:2] == ["counter: exaptive", "climber: exaptive"]


def test_an_unfinished_study_says_so(tmp_path):
    folder = run(tmp_path, {"control": arm(("up", 2)), "other": arm(("up", 2))}, 2)
    shutil.rmtree(tmp_path / "runs/other")
    assert "unfinished: 2 of 4 runs" in Page(write_report(folder).path).text
    shutil.rmtree(tmp_path / "runs")
    assert "unfinished: 0 of 4 runs" in Page(write_report(folder).path).text


def test_runs_with_no_finite_outcome_are_counted(tmp_path):
    arms = {"control": arm(("up", 2), options={"cost": 99}), "other": arm(("down", 2), ("up", 9))}
    report = write_report(run(tmp_path, arms, 2, outcome={"transform": "log10"}))
    assert "control: 2 of 2 runs ended with no finite fitness" in Page(report.path).text
    assert blocks(report, Finding)[0].word == "undecided"


def test_mistakes_are_refused_clearly(tmp_path, known):
    study = str(known.path.parent)
    for arguments, message in [
        ([str(tmp_path)], "is not a study's folder"),
        ([study, study], "named twice"),
        ([study, "--out", str(tmp_path / "results.csv")], "must end in .html"),
        ([study, "--threshold", "nan"], "finite"),
    ]:
        result = CliRunner().invoke(main, ["report", *arguments])
        assert (result.exit_code, message in result.output) == (1, True), result.output
    assert not list(tmp_path.iterdir())


def test_a_board_study_shows_champions_knockouts_and_lineage(tmp_path):
    changes = {"recorders": ["lineage"], "pictures": 0}
    arms = ["E0", "E700", "E1700"]
    folder = run_study(
        "board-combination", tmp_path, runs=2, scale=0.03, arms=arms, overrides=changes, workers=0
    )
    report = write_report(folder)
    assert sorted(len(each.pictures) for each in blocks(report, Gallery)) == [1, 3, 3]
    assert {"knockouts", "lineage", "preadaptation"} <= {c.name for c in blocks(report, Chart)}
    row = table(report, "knockout-roles")["E700"]
    assert sum(int(row[role]) for role in ("neither", "old only", "new only", "both")) == int(
        row["parts"]
    )


def test_niches_get_a_cladogram(tmp_path):
    changes = {"pictures": 0}
    folder = run_study(
        "board-speciation",
        tmp_path,
        runs=2,
        scale=0.15,
        arms=["three-niches"],
        overrides=changes,
        workers=0,
    )
    report = write_report(folder)
    assert {"viable", "migrations", "cladogram", "paths"} <= {c.name for c in blocks(report, Chart)}
    migrants = np.mean([row["migrants_ballgame_both"] for row in folder.results()])
    assert float(table(report, "migrations")["three-niches"]["mean migrants"]) == migrants > 0


def test_transfer_finds_which_task_prepares_for_which(tmp_path):
    lines = ['method = "tests.toys:Climber"', "population = 4", "[arms.a]"]
    lines += ['stages = [{ task = "up", generations = 1 }]']
    for name, task in TASKS.items():
        lines += [
            f"[tasks.{name}]",
            f'id = "{toys.ECHO}"',
            f"options.gain = {task['options']['gain']}",
        ]
    (tmp_path / "tasks.toml").write_text("\n".join(lines))
    options = [
        "--generations",
        "4",
        "--runs",
        "7",
        "--workers",
        "0",
        "--out",
        str(tmp_path / "out"),
    ]
    result = CliRunner().invoke(main, ["transfer", str(tmp_path / "tasks.toml"), *options])
    assert result.exit_code == 0, result.output
    assert (tmp_path / "out/report/transfer-matrix.csv").read_text().splitlines() == [
        "first task,up,steep,down",
        'up,,"undecided, 50%","hurt, 0%"',
        'steep,"undecided, 50%",,"hurt, 0%"',
        'down,"hurt, 0%","hurt, 0%",',
    ]


def test_a_worlds_transfer_study_has_every_pair_at_equal_budget():
    study = transfer_study(["board"], 30, 20)
    assert (len(study["arms"]), study["method"]["name"]) == (36, "board-ga")
    assert {sum(s["generations"] for s in a["stages"]) for a in study["arms"].values()} == {50}
    assert list(transfer_study(["Exapt/Jump-v0,Exapt/Water-v0"])["tasks"]) == ["Jump", "Water"]
    with pytest.raises(ValueError, match="did you mean 'board'"):
        transfer_study(["bord"])
    with pytest.raises(ValueError, match="2 to 12 tasks"):
        transfer_study(["regression"])


def test_numbers_are_short():
    values = 0.000012345, -0.5, 332.84, 999.99, 12345.6, 4.26e17, None
    expected = "1.23e-5 -0.5 332.8 1000 12,346 4.26e17 \N{EN DASH}".replace("-", "\N{MINUS SIGN}")
    assert " ".join(map(number, values)) == expected
