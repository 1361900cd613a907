"""Every benchmark, or the ones named: `python -m benchmarks [board maze ...]`.

Each runs in its own process, since some pin themselves to one core. Run this on an idle machine.
"""

import subprocess
import sys

BENCHMARKS = (
    "board",
    "regression",
    "maze",
    "navigator",
    "eel",
    "creature",
    "creature_evolution",
    "doors",
    "unusual_envs",
    "drawing",
    "methods",
    "neat",
    "runner",
    "replay",
    "report",
    "long_runs",
)

failed = []
for name in sys.argv[1:] or BENCHMARKS:
    print(f"\n## {name}\n", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        failed.append(name)
if failed:
    sys.exit(f"These did not finish: {', '.join(failed)}. Choices: {', '.join(BENCHMARKS)}.")
