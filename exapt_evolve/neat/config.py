"""neat-python's configuration: our defaults or a user's file, fitted to the task's spaces."""

import configparser
import functools
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import neat

from exapt_envs.settings import unknown
from exapt_evolve.neat.functions import ACTIVATIONS, AGGREGATIONS
from exapt_evolve.neat.genomes import Genome, Reproduction, Stagnation
from exapt_evolve.neat.network import Dynamics
from exapt_evolve.networks.ports import Ports

MAX_FILE_BYTES, MAX_POPULATION, MAX_HIDDEN = 1_000_000, 100_000, 1000
FIRST_LINKS = 64  # in a new genome; neat-python is slow with many, and NEAT is meant to start small
TYPES = neat.DefaultGenome, neat.DefaultReproduction, neat.DefaultSpeciesSet, neat.DefaultStagnation
GENOME = "DefaultGenome"


def _attribute(name: str, mean: float, spread: float, rate: float, low: float, high: float) -> Any:
    values = {"init_mean": mean, "init_stdev": spread, "min_value": low, "max_value": high}
    values |= {"mutate_rate": rate, "mutate_power": spread / 2, "replace_rate": rate / 10}
    return {f"{name}_{key}": value for key, value in values.items()}


# The keys that neat-python has no default for. They also fill any gaps in a user's file.
REQUIRED: dict[str, dict[str, Any]] = {
    "NEAT": {
        "pop_size": 150,
        "fitness_criterion": "max",
        "fitness_threshold": 0,
        "no_fitness_termination": True,
        "reset_on_extinction": True,
    },
    GENOME: {
        "num_inputs": 1,
        "num_outputs": 1,
        "num_hidden": 0,
        "feed_forward": True,
        "compatibility_disjoint_coefficient": 1.0,
        "compatibility_weight_coefficient": 0.5,
        "conn_add_prob": 0.6,
        "conn_delete_prob": 0.2,
        "node_add_prob": 0.15,
        "node_delete_prob": 0.05,
        "activation_options": "tanh",
        "activation_mutate_rate": 0.0,
        "aggregation_options": "sum",
        "aggregation_mutate_rate": 0.0,
        "enabled_default": True,
        "enabled_mutate_rate": 0.01,
        **_attribute("weight", 0, 1, 0.3, -30, 30),
        **_attribute("bias", 0, 0.4, 0.3, -30, 30),
        **_attribute("response", 1, 0, 0, -30, 30),
    },
    "DefaultSpeciesSet": {"compatibility_threshold": 3.0},
    "DefaultStagnation": {},
    "DefaultReproduction": {},
}


def load_config(
    ports: Ports,
    path: Path | None = None,
    dynamics: Dynamics | None = None,
    changes: Mapping[str, Any] | None = None,
) -> neat.Config:
    """`changes` are keys of any section. The task sets the sizes, and the run the seed."""
    sections = _sections()
    values = {name: dict(part) for name, part in REQUIRED.items()}
    fixed = {"num_inputs": ports.inputs, "num_outputs": ports.outputs}
    fixed |= {"no_fitness_termination": True}
    if dynamics:
        fixed["feed_forward"] = dynamics == "feed-forward"
    chosen = _read(path) if path else _defaults(ports, dynamics)
    for key, value in {**chosen, **(changes or {}), **fixed}.items():
        if key not in sections:
            raise ValueError(unknown("setting", key, [*sections, "config", "network", "time_step"]))
        values[sections[key]][key] = " ".join(map(str, value)) if isinstance(value, list) else value
    values["NEAT"].pop("seed", None)
    config = _parse(values)
    _check(config)
    return config


def adapt(config: neat.Config) -> None:
    """Have neat-python breed with our changes to it."""
    config.genome_type, config.reproduction_type = Genome, Reproduction
    room = config.pop_size // _smallest_species(config)
    config.stagnation_type = functools.partial(Stagnation, room=room)


def _smallest_species(config: neat.Config) -> int:
    return max(1, config.reproduction_config.min_species_size, config.reproduction_config.elitism)


def _defaults(ports: Ports, dynamics: Dynamics | None) -> dict[str, Any]:
    possible = (ports.inputs + (dynamics not in (None, "feed-forward"))) * ports.outputs
    share = min(1, max(FIRST_LINKS, 2 * ports.outputs) / max(possible, 1))
    values = {"initial_connection": f"partial_direct {share}", "elitism": 1}
    values |= {"species_fitness_func": "max", "max_stagnation": 20, "species_elitism": 2}
    if dynamics == "ctrnn":
        values |= _attribute("time_constant", 2, 2, 0.3, 0.1, 50)
    if not ports.readout["squashed"].all():  # an action that tanh cannot span
        values |= {"activation_default": "identity", "activation_mutate_rate": 0.1}
        values |= {"activation_options": "identity tanh sin relu abs square"}
    return values


def _read(path: Path) -> dict[str, str]:
    parser = configparser.ConfigParser(inline_comment_prefixes=("#", ";"), interpolation=None)
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"it is larger than {MAX_FILE_BYTES} bytes")
        parser.read_string(path.read_text("utf-8-sig"), path.name)
        for name in set(parser.sections()) - REQUIRED.keys():
            raise ValueError(unknown("section", name, REQUIRED))
        if GENOME not in parser:
            raise ValueError(f"it has no [{GENOME}] section")
    except (OSError, ValueError, configparser.Error) as error:
        raise ValueError(f"cannot read the NEAT config {path}: {error}") from None
    return {key: " ".join(text.split()) for name in parser for key, text in parser[name].items()}


def _parse(values: Mapping[str, Mapping[str, Any]]) -> neat.Config:
    """neat-python reads only files, and raises errors of every class."""
    parser = configparser.ConfigParser(interpolation=None)
    parser.read_dict(values)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "neat.ini")
        with path.open("w") as file:
            parser.write(file)
        try:
            return neat.Config(*TYPES, path)
        except AssertionError:
            choices = neat.genome.DefaultGenomeConfig.allowed_connectivity
            given = values[GENOME]["initial_connection"]
            raise ValueError(unknown("initial_connection", given, choices)) from None
        except Exception as error:
            raise ValueError(f"neat-python refuses the config: {error}") from None


@functools.cache
def _sections() -> dict[str, str]:
    """The section of each key."""
    config = _parse(REQUIRED)
    parts = [config.genome_config, config.reproduction_config]
    parts += [config.species_set_config, config.stagnation_config]
    keys = {p.name: t.__name__ for t, part in zip(TYPES, parts, strict=True) for p in part._params}
    return dict.fromkeys([*REQUIRED["NEAT"], "seed"], "NEAT") | keys


def _check(config: neat.Config) -> None:
    genome = config.genome_config
    for what, known in (("activation", ACTIVATIONS), ("aggregation", AGGREGATIONS)):
        for name in set(getattr(genome, f"{what}_options")) - set(known):
            raise ValueError(unknown(what, name, known))
    if not 2 <= config.pop_size <= MAX_POPULATION:
        raise ValueError(f"the population must be 2 to {MAX_POPULATION}, not {config.pop_size}")
    if _smallest_species(config) > config.pop_size:
        raise ValueError("min_species_size and elitism cannot be more than the population")
    if not 0 <= genome.num_hidden <= MAX_HIDDEN:
        raise ValueError(f"num_hidden must be 0 to {MAX_HIDDEN}, not {genome.num_hidden}")
    function = config.stagnation_config.species_fitness_func
    if function not in neat.math_util.stat_functions:
        raise ValueError(unknown("species_fitness_func", function, neat.math_util.stat_functions))
