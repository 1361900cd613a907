"""Imports point one way: worlds know no methods, and the runner knows no world."""

import ast
from pathlib import Path

import pytest

from exapt_envs.registry import WORLDS

ROOT = Path(__file__).parent.parent
WORLD_PACKAGES = tuple(f"exapt_envs.{world}" for world in WORLDS)
GENOME_PACKAGES = tuple(
    f"exapt_evolve.{n}" for n in ("boards", "creatures", "networks", "programs")
)
RUNNER = ("cli", "evaluation", "running", "storage", "study", "workers", "report", "analysis")


def imports(package):
    for file in (ROOT / package.replace(".", "/")).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom):
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)


RULES = [
    ("exapt_envs", ("exapt_evolve",)),
    *((world, tuple(set(WORLD_PACKAGES) - {world})) for world in WORLD_PACKAGES),
    *((f"exapt_evolve.{name}", WORLD_PACKAGES + GENOME_PACKAGES) for name in RUNNER),
]


@pytest.mark.parametrize(("package", "forbidden"), RULES, ids=[rule[0] for rule in RULES])
def test_direction(package, forbidden):
    found = set(imports(package))
    assert found
    assert not {name for name in found if name.startswith(forbidden)}
