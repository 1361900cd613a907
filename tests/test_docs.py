"""The manual's code runs, its studies load, its commands parse and its links lead somewhere."""

import re
import runpy
import shlex
import sys
from pathlib import Path

import click
import pytest

from exapt_evolve import load_study
from exapt_evolve.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
EXTRAS = {"stable_baselines3": "stable_baselines3|sb3|ppo", "ribs": "ribs"}
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(), re.DOTALL | re.MULTILINE)


@every_page
def test_code_runs(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", [str(tmp_path), *sys.path])
    namespace = {}
    for number, (language, code) in enumerate(blocks(page)):
        named = re.match(r"# (\S+\.(?:py|toml))\n", code)
        file = tmp_path / (named[1] if named else f"block{number}.{language}")
        file.write_text(code)
        if language == "python" and not named:
            for extra, signs in EXTRAS.items():
                if re.search(rf"\b({signs})\b", code):
                    pytest.importorskip(extra)
            namespace = runpy.run_path(str(file), namespace, "__main__")
        elif language == "toml" and "[arms." in code:
            assert load_study(file).arms


@every_page
def test_commands_parse(page):
    scripts = (code for language, code in blocks(page) if language in ("bash", "sh", "console"))
    lines = "\n".join(scripts).replace("\\\n", "").splitlines()
    for line in (line.removeprefix("$ ") for line in lines):
        if line.startswith("exapt "):
            _, name, *arguments = shlex.split(line.partition(" > ")[0], comments=True)
            command = main.commands[name]
            command.make_parser(click.Context(command)).parse_args(arguments)


@every_page
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
        assert (page.parent / target).exists(), target
