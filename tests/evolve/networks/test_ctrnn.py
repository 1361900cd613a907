import itertools
import json

import numpy as np
import pytest
from gymnasium import spaces

from exapt_envs.compiled.rng import new_rng
from exapt_evolve.networks import CTRNN, DirectCTRNN, DirectEncoding, Perceptron, Ports, Wiring
from exapt_evolve.networks.ctrnn import tanh

LINE = spaces.Box(-1, 1, (1,))


def network(senses, weights, time_constant, kick):
    zeros = np.zeros(len(kick))
    return CTRNN(Ports(LINE, LINE), Wiring(senses, weights, zeros, time_constant, kick, [0]))


def stored(agent):
    return type(agent).from_data(json.loads(json.dumps(agent.to_data(), allow_nan=False)))


def test_tanh_is_the_real_one():
    for x in [*np.linspace(-30, 30, 2001), 1e-9, -1e-30, np.inf]:
        assert tanh.py_func(x) == pytest.approx(np.tanh(x), rel=1e-13)


@pytest.mark.parametrize("tau", [1, 3, 500])
def test_a_step_response_matches_the_closed_form(tau):
    steps = np.arange(1, 1001)
    potential = np.arctanh(network([[0.8]], [], [tau], [0]).outputs(np.ones((1000, 1)))[:, 0])
    np.testing.assert_allclose(potential, 0.8 * (1 - (1 - 1 / tau) ** steps), atol=1e-5)
    if tau == 500:
        np.testing.assert_allclose(potential, 0.8 * (1 - np.exp(-steps / tau)), atol=1e-3)


def test_the_two_neuron_oscillator_oscillates():
    # Logistic neurons with self-weights 4.5 and cross-weights 1 and -1, whose curves cross at
    # their centres, are tanh neurons with a quarter of those weights.
    from scipy.integrate import solve_ivp

    weights, tau = np.array([[4.5, -1], [1, 4.5]]), 50
    output = network([], weights / 4, [tau, tau], [tau / 2, 0]).outputs(np.zeros((10_000, 1)))[:, 0]
    logistic = solve_ivp(
        lambda _, y: 1 / (1 + np.exp(weights.sum(axis=0) / 2 - y)) @ weights - y,
        (0, 200),
        [3.75, 1.75],
        events=lambda _, y: y[0] - 2.75,
        rtol=1e-8,
    )
    crossings = np.flatnonzero(np.diff(output > 0))
    assert len(crossings) > 10 and np.ptp(output[-2000:]) > 1
    period = logistic.t_events[0][-1] - logistic.t_events[0][-3]
    assert (crossings[-1] - crossings[-3]) / tau == pytest.approx(period, rel=0.02)


@pytest.mark.parametrize(("inputs", "hidden"), [(1, 0), (6, 3), (21, 18)])
def test_a_direct_network_follows_its_equation(inputs, hidden):
    random = np.random.default_rng(inputs)
    encoding = DirectEncoding(spaces.Box(-1, 1, (inputs,)), spaces.Box(0, 4, (2,)), hidden)
    genes = random.normal(size=(inputs + hidden + 2, hidden + 2))
    agent, potential = encoding.network(genes.ravel()), np.zeros(hidden + 2)
    for observation in random.uniform(-1, 1, (8, inputs)).astype(np.float32):
        output = np.tanh(potential - genes[-2] / 4)
        current = observation @ genes[:inputs] * 2 / inputs**0.5
        current += output[:hidden] @ genes[inputs:-2] * 2 / max(hidden, 1) ** 0.5
        potential += (current - potential) / (1 + genes[-1] ** 2)
        expected = 2 + 2 * np.tanh(potential - genes[-2] / 4)[hidden:]
        np.testing.assert_allclose(agent.act(observation), expected, atol=1e-4)


@pytest.mark.parametrize(
    ("observed", "actions"),
    [
        (spaces.Box(0, 255, (2, 3), np.uint8), spaces.Discrete(3, start=-1)),
        (spaces.Discrete(5, start=2), spaces.MultiDiscrete([[2, 3], [1, 4]])),
        (spaces.Tuple([spaces.Discrete(3), LINE]), spaces.Box(-3, 9, (2, 2), np.int32)),
        (spaces.Dict(b=LINE, a=spaces.MultiBinary(2)), spaces.Box(0.1, np.inf, (2,))),
        (spaces.Box(-np.inf, np.inf, (3,)), spaces.Box(-0.3, 0.7, (3,))),
    ],
)
def test_any_spaces_get_legal_actions_before_and_after_storage(observed, actions):
    observed.seed(0)
    seen = set()
    for agent in DirectEncoding(observed, actions, 2).random(20, new_rng(0)):
        twin = stored(agent)
        for _ in range(5):
            observation = observed.sample()
            action = agent.act(observation)
            assert action in actions
            assert np.array_equal(action, twin.act(observation))
            seen.add(str(action))
    assert len(seen) >= 3


def test_wild_observations_and_genes_still_give_legal_actions():
    encoding = DirectEncoding(spaces.Box(-np.inf, np.inf, (3,)), LINE, 2)
    agent = encoding.network(np.resize([1e300, -1e300, 1], encoding.size))
    assert all(agent.act(np.float32([np.nan, np.inf, -3e38])) in LINE for _ in range(3))


def test_wide_actions_are_not_squashed():
    wide = Ports(LINE, spaces.Box(-1e6, 1e6, (1,)))
    assert CTRNN(wide, Wiring([[8]], [], [1], [1], [0], [0])).act(np.float32([0.5])) == [3]


def test_a_knockout_silences_one_neuron():
    chain = CTRNN(
        Ports(LINE, LINE),
        Wiring([[1, 0, 1]], np.eye(3, k=1) * [0, 1, 0], [0] * 3, [1] * 3, [0] * 3, [1]),
    )
    results = {}
    for label, agent in [("whole", chain), *chain.parts()]:
        agent = stored(agent)
        results[label] = [agent.act(np.float32([1]))[0] for _ in range(2)][-1]
    working = pytest.approx(np.tanh(np.tanh(1)))
    assert results == {"whole": working, "neuron 0": 0, "output 0": 0, "neuron 2": working}


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ({"motors": [1]}, "motors must name"),
        ({"motors": [-2]}, "motors must name"),
        ({"motors": [0, 0]}, "motors must have shape"),
        ({"weights": [[1], [1]]}, "weights must have shape"),
        ({"senses": [[1], [1]]}, "senses must have shape"),
        ({"kick": [1e99]}, "finite"),
        ({"time_constant": [0.5]}, "at least 1"),
        ({"ports": {}}, "lacks 'observation'"),
    ],
)
def test_damaged_data_is_refused(damage, cause):
    with pytest.raises(ValueError, match=cause):
        CTRNN.from_data(network([[1]], [[1]], [1], [0]).to_data() | damage)


def test_bad_vectors_and_spaces_are_named():
    with pytest.raises(ValueError, match=r"must have shape \(3,\), not \(4,\)"):
        DirectEncoding(LINE, LINE, 0).network(np.zeros(4))
    with pytest.raises(ValueError, match="limit is"):
        DirectEncoding(spaces.Box(0, 1, (90_000,)), LINE, 100)
    with pytest.raises(ValueError, match="fixed size"):
        DirectEncoding(spaces.Sequence(LINE), LINE)
    with pytest.raises(ValueError, match="another kind or size"):
        DirectEncoding(LINE, LINE, 1).gather([DirectCTRNN(Ports(LINE, LINE), 0, np.zeros(3))])


def test_a_perceptron_follows_its_equation():
    random, widths = np.random.default_rng(0), [5, 7, 6, 3]
    layers = [
        (random.normal(size=(m, n)), random.normal(size=n)) for m, n in itertools.pairwise(widths)
    ]
    agent = stored(Perceptron(Ports(spaces.Box(-1, 1, (5,)), spaces.Box(-1, 3, (3,))), layers))
    label, lesioned = list(agent.parts())[7]
    assert label == "layer 2, neuron 0"
    for observation in random.uniform(-1, 1, (10, 5)).astype(np.float32):
        hidden = np.tanh(
            np.tanh(observation @ layers[0][0] + layers[0][1]) @ layers[1][0] + layers[1][1]
        )
        for player, kept in (agent, 1), (lesioned, np.arange(6) > 0):
            expected = ((hidden * kept) @ layers[2][0] + layers[2][1]).clip(-1, 3)
            np.testing.assert_allclose(player.act(observation), expected, atol=1e-5)
    with pytest.raises(ValueError, match="weights must have shape"):
        Perceptron(agent.ports, layers[1:])
