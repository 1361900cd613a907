"""The names that study and champion files may use, and where each is defined."""

import pkgutil
from pathlib import Path
from typing import Any

METHODS = {
    "creature-ga": "exapt_evolve.creatures.method:CreatureGA",
    "gp": "exapt_evolve.programs.encoding:GeneticProgramming",
    "cma-es": "exapt_evolve.methods.cma_es:CmaEs",
    "ctrnn": "exapt_evolve.networks.direct:DirectGA",
    "neat": "exapt_evolve.neat.method:Neat",
    "ppo": "exapt_evolve.methods.ppo:Ppo",
    "spatial-ctrnn": "exapt_evolve.networks.spatial_search:SpatialGA",
    "board-ga": "exapt_evolve.boards.method:BoardGA",
}

# A champion file names one of these kinds, and never an import path, so opening it runs no code.
AGENTS = {
    "creature": "exapt_evolve.creatures.agent:Creature",
    "program": "exapt_evolve.programs.agents:Program",
    "ctrnn": "exapt_evolve.networks.ctrnn:CTRNN",
    "direct-ctrnn": "exapt_evolve.networks.direct:DirectCTRNN",
    "neat": "exapt_evolve.neat.network:NeatNetwork",
    "perceptron": "exapt_evolve.networks.perceptron:Perceptron",
    "spatial-ctrnn": "exapt_evolve.networks.spatial:SpatialCTRNN",
    "board": "exapt_evolve.boards.agents:Chromosome",
}

RECORDERS = {
    "program-sizes": "exapt_evolve.programs.recorder:ProgramSizes",
    "creature-check": "exapt_evolve.creatures.check:ChampionCheck",
    "symmetry": "exapt_evolve.eels.recorder:Symmetry",
    "unseen": "exapt_evolve.recorders.unseen:Unseen",
    "hybrids": "exapt_evolve.recorders.niches:Hybrids",
    "interlocking": "exapt_evolve.boards.recorders:Interlocking",
    "lineage": "exapt_evolve.recorders.lineage:Lineage",
    "parent-child": "exapt_evolve.boards.recorders:ParentChild",
}


def shipped_champions() -> dict[str, Path]:
    import exapt_envs  # keeps Gymnasium out of `exapt --help`

    files = Path(exapt_envs.__file__).parent.glob("*/champions/*.json")
    return {file.stem: file for file in sorted(files)}


def look_up(what: str, name: Any, known: dict[str, str]) -> Any:
    """What `name` stands for: a name in `known`, a `module:object` path, or the object itself."""
    if not isinstance(name, str):
        return name
    if name not in known and ":" not in name:
        from exapt_envs.settings import unknown  # keeps validation out of `exapt list`

        raise ValueError(f"{unknown(what, name, known)} Name your own as module:Class.")
    try:
        return pkgutil.resolve_name(known.get(name, name))
    except (ImportError, AttributeError) as error:
        raise ValueError(f"cannot import the {what} {name!r}: {error}") from error
