"""A run's record: its history, its champions, and at the end its result."""

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from exapt_envs.task import COMPONENTS
from exapt_evolve.catalogue import AGENTS
from exapt_evolve.champions import Champion, agent_from_data, agent_to_data
from exapt_evolve.running.niche import Leader, Niche
from exapt_evolve.running.outbox import Outbox
from exapt_evolve.running.survey import Survey
from exapt_evolve.storage import events
from exapt_evolve.storage.files import folder_name, plain, to_json
from exapt_evolve.storage.folder import CHAMPION
from exapt_evolve.study.inputs import map_settings

if TYPE_CHECKING:
    from exapt_evolve.running.run import Run

_TESTS_IN_A_RUN = 10
_POINTS_ON_A_CURVE = 1000  # TensorBoard shows no more


class Journal:
    """Decides which generations to log, and keeps what the result needs from them."""

    def __init__(self, run: "Run") -> None:
        self._run, self._outcome = run, run.study.outcome
        self._survey = Survey(run)
        self.outbox = Outbox()
        self.stored_names: dict[str, str] = {}  # input files, as the run folder names them
        self.next_generation = 0
        self._next_log = self._next_test = 0
        planned = run.arm.planned_generations
        tenth = planned and -(-planned // (_TESTS_IN_A_RUN * run.study.log_every))
        self._test_every = run.study.test.every or (tenth and tenth * run.study.log_every)
        rows = (planned or 0) // run.study.log_every
        self._plot_every = run.study.log_every * max(1, rows // _POINTS_ON_A_CURVE)
        self._announce = False  # whether the next logged generation begins a stage
        self._stages: list[dict[str, Any]] = []
        self._milestones: dict[str, Any] = {}
        self._record_holder: Leader | None = None

    @property
    def can_checkpoint(self) -> bool:
        holder = self._record_holder
        return holder is None or getattr(holder.agent, "kind", None) in AGENTS

    def open(self, settings: dict[str, Any], description: str) -> None:
        self.outbox.rows.append(self._survey.columns)
        self.outbox.events += [
            events.settings(self._run.arm_name, settings),
            events.text(0, "settings", description),
        ]
        self._announce_stage(0)

    def note_generation(self, stage_over: bool) -> None:
        run, generation = self._run, self._run.generation
        keeps_record = self._outcome.best_of == "last_stage"
        if keeps_record and run.stage_index == len(run.arm.stages) - 1:
            self._update_record(run.outcome_niche)
        if stage_over or generation >= self._next_log:
            self._log(generation, stage_over or generation >= self._next_test)
        self.next_generation = 0 if keeps_record else self._next_log

    def note_stage(self) -> None:
        run = self._run
        first, evaluations, steps = run.stage_start
        self._stages.append(
            {
                "stage": run.stage_index,
                "tasks": run.stage.tasks,
                "first_generation": first,
                "last_generation": run.generation,
                "evaluations": run.evaluations - evaluations,
                "steps": run.steps - steps,
            }
        )
        if not run.finished:
            self._save_champions(f"-stage{run.stage_index}")
            # The new stage's first generation shows what the old task's population is worth.
            self.next_generation = self._next_log = self._next_test = 0
            self._announce = True

    def save(self, name: str, data: bytes) -> None:
        self.outbox.files[folder_name(name)] = data
        stem, _, suffix = name.rpartition(".")
        if suffix in ("png", "gif"):
            self.outbox.events.append(events.picture(self._run.generation, stem, data))

    def finish(self) -> dict[str, Any]:
        """The run's record, but for its time and its files."""
        run, niche, survey = self._run, self._run.outcome_niche, self._survey
        leader = self._record_holder or niche.leader(run.generation)
        if self._record_holder:
            niche.crown(leader)
        alone = niche.only(niche.best)
        fitness = survey.outcome(niche, alone, leader.fitness)
        row = {"arm": run.arm_name, "seed": run.seed, "fitness": fitness}
        row |= {"evaluations": run.evaluations, "steps": run.steps, "seconds": None}
        extra = {"test_fitness": survey.transformed(survey.test(survey.outcome_task, alone))}
        extra |= self._milestone_columns(fitness)
        extra |= dict(
            zip(niche.results.measure.components, leader.outcome[COMPONENTS:], strict=True)
        )
        extra |= survey.tightened(niche)
        for recorder in run.recorders:
            extra |= recorder.result()
        self._save_champions("", leader)
        return {
            "row": {name: plain(value) for name, value in (row | extra | row).items()},
            "outcome": survey.describe_outcome(),
            "measures": survey.describe_measures(),
            "stages": self._stages,
        }

    def get_state(self) -> dict[str, Any]:
        holder = self._record_holder
        return {
            "next": [self.next_generation, self._next_log, self._next_test, self._announce],
            "stages": self._stages,
            "milestones": self._milestones,
            "record_holder": [agent_to_data(holder.agent), *holder[1:]] if holder else None,
        }

    def set_state(self, state: dict[str, Any]) -> None:
        self.next_generation, self._next_log, self._next_test, self._announce = state["next"]
        self._stages, self._milestones = state["stages"], state["milestones"]
        if holder := state["record_holder"]:
            agent = agent_from_data(holder[0]["kind"], holder[0]["agent"])
            self._record_holder = Leader(agent, *holder[1:])

    def _announce_stage(self, generation: int) -> None:
        run = self._run
        tasks = (f"{n.task_name} ({n.spec.id})" for n in run.niches.values())
        message = f"stage {run.stage_index} from generation {generation}: {', '.join(tasks)}"
        self.outbox.events.append(events.text(generation, "stages", message))
        self._announce = False

    def _log(self, generation: int, testing: bool) -> None:
        run, every = self._run, self._run.study.log_every
        if self._announce:
            self._announce_stage(generation)
        for niche in run.niches.values():
            values = self._survey.look(niche, testing)
            self.outbox.rows.append([*map(values.get, self._survey.columns)])
            if testing or generation % self._plot_every < every:
                scalars = self._survey.tagged(niche, values)
                self.outbox.events.append(events.scalars(generation, scalars))
            if niche is run.outcome_niche:
                self._note_milestones(generation, values.get("outcome"))
        marks = [mark for mark in self._outcome.at_generations if mark > generation]
        if testing:
            interval = self._test_every or 2**62
            self._next_test = (generation // interval + 1) * interval
        self._next_log = min((generation // every + 1) * every, self._next_test, *marks)

    def _note_milestones(self, generation: int, outcome: float | None) -> None:
        for mark in self._outcome.at_generations:
            if mark <= generation:
                self._milestones.setdefault(f"fitness_at_{mark}", outcome)
        if self._succeeds(outcome):
            self._milestones.setdefault("reached", generation)

    def _succeeds(self, outcome: float | None) -> bool:
        target = self._outcome.target
        if target is None or outcome is None:
            return False
        return outcome >= target if self._survey.maximise else outcome <= target

    def _milestone_columns(self, fitness: float | None) -> dict[str, Any]:
        names = [f"fitness_at_{mark}" for mark in self._outcome.at_generations]
        columns = {name: self._milestones.get(name) for name in names}
        if self._outcome.target is not None:
            columns |= {
                "success": self._succeeds(fitness),
                "reached": self._milestones.get("reached"),
            }
        return columns

    def _update_record(self, niche: Niche) -> None:
        fitness, holder = niche.best_fitness, self._record_holder
        sign = 1 if niche.results.measure.maximise else -1
        if math.isfinite(fitness) and (holder is None or sign * fitness > sign * holder.fitness):
            self._record_holder = niche.leader(self._run.generation)

    def _save_champions(self, suffix: str, final: Leader | None = None) -> None:
        run = self._run
        for niche in run.niches.values():
            main = niche is run.outcome_niche
            leader = final if final and main else niche.leader(run.generation)
            stem = CHAMPION.removesuffix(".json") + suffix + ("" if main else f"-{niche.name}")
            champion = self._champion(niche, leader)
            stored = map_settings(champion["task"], lambda text: self.stored_names.get(text, text))
            self.save(f"{stem}.json", to_json({**champion, "task": stored}))
            task = niche.evaluator.arenas[0].task
            drawable = task and "rgb_array" in task.render_modes
            if drawable and run.seed - run.study.seed < run.study.pictures:
                from exapt_evolve.replay.portrait import portrait

                content, extension = portrait(Champion.parse(champion).with_policy(leader.agent))
                self.save(f"{stem}.{extension}", content)

    def _champion(self, niche: Niche, leader: Leader) -> dict[str, Any]:
        run, spec = self._run, niche.spec
        fitness, *rest = map(plain, leader.outcome)
        components: Sequence[Any] = rest[COMPONENTS - 1 :]
        origin = {"study": run.study.name, "arm": run.arm_name, "seed": run.seed}
        task = spec.model_dump(exclude={"tighten", "seeds"}, exclude_defaults=True)
        return {
            "task": {**task, "id": spec.id.rpartition(":")[2]},
            "seed": leader.seed,
            "fitness": fitness,
            "components": dict(zip(niche.results.measure.components, components, strict=True)),
            "origin": {**origin, "niche": niche.name, "generation": leader.generation},
            **agent_to_data(leader.agent),
        }
