"""Does chasing one target prepare NEAT to collect many? A whole study, from Python."""

from exapt_evolve import StudyFolder, run_study

STUDY = {
    "name": "neat-navigator",
    "runs": 10,
    "population": 100,
    "method": {"name": "neat", "network": "recurrent"},  # add config = "your.ini" to use your own
    "arms": {
        "control": {"stages": [{"task": "Exapt/Navigator-v0", "generations": 40}]},
        "exaptive": {
            "stages": [
                {"task": "Exapt/NavigatorChase-v0", "generations": 15},
                {"task": "Exapt/Navigator-v0", "generations": 25},
            ]
        },
    },
}


def main(out: str = "runs/neat-navigator", **changes: object) -> StudyFolder:
    folder = run_study(STUDY, out, **changes)
    for row in folder.results():
        print(row["arm"], row["seed"], row["fitness"], row["test_fitness"])
    print(f"For the verdict: exapt report {folder.path}")
    return folder


if __name__ == "__main__":
    main()
