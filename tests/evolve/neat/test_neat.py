import gc
import random

import neat
import numpy as np
import pytest
from gymnasium import spaces

from exapt_envs.task import FITNESS, VIABLE, Measure
from exapt_evolve import Results, Setup
from exapt_evolve.neat.config import load_config
from exapt_evolve.neat.functions import ACTIVATIONS, AGGREGATIONS
from exapt_evolve.neat.genomes import Reproduction, genes_of
from exapt_evolve.neat.method import Neat
from exapt_evolve.neat.network import Link, NeatNetwork, Node
from exapt_evolve.networks import Ports

OBSERVED, ACTIONS, LINE = (spaces.Box(-1, 1, (size,)) for size in (4, 3, 1))
RESTLESS = {"node_add_prob": 0.7, "conn_add_prob": 0.9, "enabled_mutate_rate": 0.1}
CONFIG = """\
[NEAT]
pop_size = 7
seed = 3

[DefaultGenome]
num_inputs = 2  # from another task
feed_forward = False
initial_connection = full_direct
activation_options = sigmoid  relu
"""


def new(size=30, seed=0, **settings):
    return Neat(Setup(OBSERVED, ACTIONS, seed, size), **settings)


def evolve(method, generations, score=lambda agent: sum(link.weight for link in agent.links)):
    for _ in range(generations):
        agents = method.ask()
        outcomes = np.zeros((len(agents), 4))
        outcomes[:, FITNESS], outcomes[:, VIABLE] = [*map(score, agents)], 1
        method.tell(Results(Measure("score"), outcomes))
    return agents


def neuron(activation="identity", dynamics="feed-forward", time_step=1.0):
    nodes, links = [Node(0, 0.0, 1.0, activation, "sum", 1.0)], [Link(-1, 0, 1.0, True, 1)]
    return NeatNetwork(Ports(LINE, LINE), nodes, links, dynamics, time_step)


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_each_activation_is_neat_pythons(activation):
    agent, theirs = neuron(activation), neat.activations.ActivationFunctionSet()
    assert set(theirs.functions) == set(ACTIVATIONS)
    for z in np.float32([0, *np.linspace(-2, 2, 14), -100, -13, 13, 100]):
        agent.act([z])
        assert agent.outputs[0] == pytest.approx(theirs.get(activation)(float(z)), rel=1e-12, abs=0)


@pytest.mark.parametrize(
    ("network", "theirs"),
    [("feed-forward", neat.nn.FeedForwardNetwork), ("recurrent", neat.nn.RecurrentNetwork)],
)
def test_evolved_networks_give_neat_pythons_outputs(network, theirs):
    functions = {"aggregation_options": list(AGGREGATIONS), "aggregation_mutate_rate": 0.2}
    functions |= {"activation_options": "tanh sigmoid gauss relu sin", "response_init_stdev": 0.5}
    method = new(60, network=network, conn_delete_prob=0.7, **RESTLESS, **functions)
    observations = np.random.default_rng(0).uniform(-1, 1, (6, 4)).astype(np.float32)
    for _ in range(6):
        agents = evolve(method, 4, lambda agent: len(agent.nodes))
        for agent, genome in zip(agents, method.search.population.values(), strict=True):
            reference = theirs.create(genome, method.config)
            for observation in observations:
                agent.act(observation)
                expected = reference.activate(observation.tolist())
                np.testing.assert_allclose(agent.outputs, expected, rtol=1e-9, atol=1e-12)
    assert max(len(agent.nodes) for agent in agents) > 10


@pytest.mark.parametrize("steps", [1, 10])
def test_a_ctrnn_node_reaches_63_percent_in_one_time_constant(steps):
    agent = neuron(dynamics="ctrnn", time_step=1 / steps)
    assert [agent.act(np.float32([1])) for _ in range(steps)][-1] == pytest.approx(1 - np.exp(-1))


def test_time_constants_evolve_only_in_a_ctrnn():
    for network, varied in ("ctrnn", True), ("recurrent", False):
        agents = evolve(new(network=network), 2)
        assert (len({node.time_constant for a in agents for node in a.nodes}) > 1) == varied


def test_a_sigmoid_output_spans_the_whole_action():
    assert [neuron("sigmoid").act(np.float32([z]))[0] for z in (-9, 0, 9)] == [-1, 0, 1]


def test_the_search_is_neat_pythons_own():
    def assign(genomes, _config):
        for _, genome in genomes:
            genome.fitness = sum(link.weight for link in genome.connections.values())

    outside = random.getstate()
    theirs = neat.Population(
        load_config(Ports(OBSERVED, ACTIONS), changes={"pop_size": 30, **RESTLESS}), seed=4
    )
    theirs.run(assign, 12)
    random.setstate(outside)
    ours = evolve(new(seed=4, **RESTLESS), 13)
    assert [(a.nodes, a.links) for a in ours] == [*map(genes_of, theirs.population.values())]


def test_species_survive_a_switch_to_a_task_that_scores_lower():
    def after_a_drop(warn):
        method = new(
            max_stagnation=4,
            species_elitism=0,
            reset_on_extinction=False,
            compatibility_threshold=1,
        )
        evolve(method, 3, lambda _: 1000 + method.search.generation)
        species = set(method.search.species.species)
        warn(method)
        evolve(method, 8, lambda _: method.search.generation)
        return species, set(method.search.species.species)

    before, after = after_a_drop(Neat.task_switched)
    assert len(before) > 1 and before <= after
    before, after = after_a_drop(lambda _: None)
    assert not before & after


def test_extinction_says_what_to_set():
    with pytest.raises(RuntimeError, match="reset_on_extinction"):
        evolve(new(max_stagnation=1, species_elitism=0, reset_on_extinction=False), 9, lambda _: 0)


def test_many_small_species_still_fit_the_population():
    arguments = [1.0] + [0.0] * 10, [10] + [2] * 10, 30, 2
    breeder = Reproduction(None, None, None)
    assert breeder._adjust_spawn_exact(breeder.compute_spawn(*arguments), 30, 2) == [10] + [2] * 10
    with pytest.raises(RuntimeError, match="Internal error"):
        breeder._adjust_spawn_exact(neat.DefaultReproduction.compute_spawn(*arguments), 30, 2)


def test_the_weakest_species_end_when_there_is_no_room_for_all():
    method = new(10, compatibility_threshold=0.01, min_species_size=2)  # ten species of one
    before, after = evolve(method, 1), method.ask()
    ranks = np.argsort([sum(link.weight for link in agent.links) for agent in before])
    assert len(after) == 10 and set(method.parents[:, 0].tolist()) == set(ranks[5:].tolist())
    assert len(evolve(method, 5)) == 10
    with pytest.raises(ValueError, match="elitism cannot be more than the population"):
        new(10, elitism=11)


def test_the_garbage_collector_is_left_as_it_was():
    for switch, running in (gc.disable, False), (gc.enable, True):
        switch()
        evolve(new(), 2)
        assert gc.isenabled() == running


def test_parents_hold_their_childrens_genes():
    method = new(weight_mutate_rate=0, weight_replace_rate=0, conn_add_prob=0, node_add_prob=0)
    before, after = evolve(method, 1), method.ask()
    for child, couple in zip(after, method.parents.tolist(), strict=True):
        inherited = {
            link.weight for parent in couple if parent >= 0 for link in before[parent].links
        }
        assert {link.weight for link in child.links} <= inherited


@pytest.mark.filterwarnings("error")
def test_migrants_breed_with_residents_whose_innovations_are_numbered_otherwise():
    home, abroad = new(**RESTLESS), new(seed=1, **RESTLESS)
    evolve(abroad, 6)
    for _ in range(6):
        migrant = evolve(abroad, 1)[0]
        home.ask()
        home.take_migrant(2, migrant)
        assert evolve(home, 1, lambda agent: len(agent.nodes))[2] is migrant
    assert np.median([len(agent.nodes) for agent in home.ask()]) > 7


@pytest.mark.parametrize("saved", [CONFIG, "\ufeff" + CONFIG.replace("\n", " \r\n")])
def test_a_users_config_is_obeyed_but_fitted_to_the_task(tmp_path, saved):
    (path := tmp_path / "neat.ini").write_bytes(saved.encode())
    agents = new(None, config=path).ask()
    assert (len(agents), agents[0].dynamics, len(agents[0].links)) == (7, "recurrent", 4 * 3 + 3)
    assert {node.activation for agent in agents for node in agent.nodes} == {"sigmoid", "relu"}
    assert new(None, seed=1, config=path).ask()[0].links != agents[0].links
    assert len(new(9, config=path, network="feed-forward").ask()[8].links) == 4 * 3


def test_a_config_saved_by_neat_python_is_read_back(tmp_path):
    load_config(Ports(LINE, LINE), changes={"conn_add_prob": 0.123}).save(
        path := tmp_path / "neat.ini"
    )
    assert new(config=path).config.genome_config.conn_add_prob == 0.123


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CONFIG + "conn_ad_prob = 1", "did you mean 'conn_add_prob'"),
        (CONFIG + "conn_add_prob = often", "conn_add_prob"),
        (CONFIG + "aggregation_options = mine", "unknown aggregation 'mine'"),
        (CONFIG + "num_hidden = 1000000", "num_hidden must be"),
        (CONFIG.replace("full_direct", "ful_direct"), "did you mean 'full_direct'"),
        (CONFIG.replace("DefaultGenome", "IZGenome"), "unknown section 'IZGenome'"),
        ("pop_size = 3", "no section headers"),
        ("", r"no \[DefaultGenome\]"),
    ],
)
def test_a_bad_config_names_its_fault(tmp_path, text, cause):
    (path := tmp_path / "neat.ini").write_text(text)
    with pytest.raises(ValueError, match=cause):
        new(config=path)


def test_knockouts_cover_what_matters():
    nodes = [Node(key, 0.25, 1.0, "identity", "sum", 1.0) for key in (0, 5, 6)]
    links = [Link(-1, 5, 0.25, True, 1), Link(5, 0, 1.0, True, 2), Link(6, 0, 1.0, False, 3)]
    whole = NeatNetwork(Ports(LINE, LINE), nodes, links, "feed-forward")
    results = {
        label: agent.act(np.float32([1]))[0] for label, agent in [("all", whole), *whole.parts()]
    }
    assert results == {"all": 0.75, "output 0": 0, "node 5": 0.25, "input 0": 0.5}


@pytest.mark.parametrize(
    "damage",
    [
        {"links": [[-2, 0, 1.0, True, 1]]},
        {"links": [[-1, 9, 1.0, True, 1]]},
        {"links": [[0, 0, 1.0, True, 1]]},
        {"links": [[-1, 0, "nan", True, 1]]},
        {"nodes": []},
        {"nodes": [[0, 0, 1, "mine", "sum", 1]]},
        {"dynamics": "spiking"},
        {"time_step": -1},
    ],
)
def test_damaged_data_is_refused(damage):
    with pytest.raises(ValueError, match="not a sound NEAT network"):
        NeatNetwork.from_data(neuron().to_data() | damage)
