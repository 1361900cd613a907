"""Putting the sections together, as one HTML page and a folder of its figures and tables."""

import base64
import math
from collections.abc import Callable
from importlib import resources
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import jinja2

from exapt_evolve.analysis.estimates import Estimate
from exapt_evolve.report import charts
from exapt_evolve.report.blocks import Block, Blocks, Chart, Table, counted, interval, number
from exapt_evolve.report.sections import (
    carry_over,
    champions,
    knockouts,
    learning,
    lineage,
    matrix,
    niches,
    outcomes,
    paths,
    verdict,
)
from exapt_evolve.report.subject import Subject
from exapt_evolve.storage.files import write_atomically
from exapt_evolve.storage.folder import STUDY, VERSIONS, StudyFolder

MOST_ROWS = 300  # of a table, on the page; its CSV file has them all

SECTIONS: dict[str, Callable[[Subject], Blocks]] = {
    "Stepping stones": matrix.matrix,
    "Outcomes": outcomes.outcomes,
    "Learning curves": learning.curves,
    "Lead over the control": learning.leads,
    "Time to a threshold": learning.thresholds,
    "Length of preadaptation": outcomes.preadaptation,
    "Transfer and forgetting": carry_over.transfer,
    "Held-out tests": carry_over.held_out,
    "Paths through fitness space": paths.paths,
    "Niches": niches.niches,
    "Champions": champions.films,
    "Knockouts": knockouts.knockouts,
    "Lineage": lineage.lineage,
}


class Report(NamedTuple):
    path: Path
    sections: dict[str, list[Block]]


def write_report(
    *folders: str | Path | StudyFolder,
    out: str | Path | None = None,
    threshold: float | None = None,
    champions: bool = True,
) -> Report:
    """Report on a study's folder, or compare several.

    The page is report.html, or for several comparison.html, in the first folder. A folder beside
    it, of the same name, holds each figure as SVG and each table as CSV. `threshold` is the
    outcome whose time is measured. Without `champions` no episode is played.
    """
    studies = [each if isinstance(each, StudyFolder) else StudyFolder(each) for each in folders]
    if not studies:
        raise ValueError("name at least one study's folder")
    if threshold is not None and not math.isfinite(threshold):
        raise ValueError(f"the threshold must be a finite number, not {threshold}")
    path = Path(
        out or studies[0].path / ("report.html" if len(studies) == 1 else "comparison.html")
    )
    if path.suffix.lower() not in (".html", ".htm"):
        raise ValueError(f"a report's name must end in .html, unlike {path}")
    subject = Subject(studies, threshold, champions)
    makers = {"Verdict": verdict.verdicts} | (SECTIONS if subject.arms else {})
    with charts.styled():
        sections = {title: blocks for title, make in makers.items() if (blocks := [*make(subject)])}
    if "Stepping stones" in sections:  # the verdicts at a glance
        sections = {"Stepping stones": []} | sections
    _write_files(sections, path.with_suffix(""))
    write_atomically(path, _page(subject, sections, path.stem).encode(errors="replace"))
    return Report(path, sections)


def _write_files(sections: dict[str, list[Block]], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for block in (block for blocks in sections.values() for block in blocks):
        if isinstance(block, Chart):
            write_atomically(folder / f"{block.name}.svg", block.svg)
        elif isinstance(block, Table):
            write_atomically(folder / f"{block.name}.csv", block.to_csv())


def _page(subject: Subject, sections: dict[str, list[Block]], stem: str) -> str:
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    environment.filters |= {"number": number, "interval": interval, "embedded": _embedded}
    environment.tests["estimate"] = lambda cell: isinstance(cell, Estimate)
    template = resources.files("exapt_evolve.report").joinpath("page.html").read_text("utf-8")
    studies = [folder.stored for folder in subject.folders]
    sources = [
        (file, file.read_text("utf-8-sig")[:100_000])
        for folder in subject.folders
        for name in (STUDY, VERSIONS)
        if (file := folder.path / name).is_file()
    ]
    runs = sum(len(arm.runs) for arm in subject.arms)
    return environment.from_string(template).render(
        title=" and ".join(dict.fromkeys(study.name for study in studies)),
        descriptions=dict.fromkeys(study.description for study in studies),
        size=f"{counted(runs, 'finished run')} in {counted(len(subject.arms), 'arm')}",
        sections=sections,
        sources=sources,
        files=quote(stem, errors="replace"),
        most_rows=MOST_ROWS,
    )


def _embedded(content: bytes, kind: str) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(content).decode()}"
