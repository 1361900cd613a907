"""The built-in studies, cut down to a moment's work."""

from exapt_evolve import load_study

HORIZONS = {"creature": 60, "navigator": 60, "eel": 12}


def changes(name, generations=8):
    """Arguments to `load_study`: its first two arms, a small population and short episodes."""
    study = load_study(name)
    arms = list(study.arms)[:2]
    overrides = {"population": 8, "pictures": 0, "test.episodes": 1, "log_every": 2}
    if horizon := HORIZONS.get(name.partition("-")[0]):
        overrides["options.horizon"] = horizon
    scale = generations / study.arms[arms[0]].planned_generations
    return {"arms": arms, "runs": 1, "scale": scale, "overrides": overrides}


def small(name, generations=8, **more):
    return load_study(name, **{**changes(name, generations), **more})


def command_line(name, generations):
    chosen = changes(name, generations)
    words = [name, "--arms", ",".join(chosen["arms"]), "--scale", str(chosen["scale"])]
    return words + [f"--set={key}={value}" for key, value in chosen["overrides"].items()]
