"""What a study file may say."""

from typing import Annotated, Any, Literal, Self, TypeAlias

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from exapt_envs.settings import Settings

MAIN_NICHE = "main"  # the only niche of a stage that names just a task
MAX_RUNS, MAX_POPULATION, MAX_ARMS = 1_000_000, 100_000, 1_000


def _printable(name: str) -> str:
    if not name.isprintable() or not name.strip() or len(name.encode()) > 80:
        raise ValueError(f"a name must be printable and 1 to 80 bytes long, unlike {name!r:.100}")
    return name


Name: TypeAlias = Annotated[str, AfterValidator(_printable)]
Count: TypeAlias = Annotated[int, Field(ge=1, le=10**15)]
Options: TypeAlias = dict[str, Any]


class Plugin(Settings):
    """A method or a recorder: its name, and any other keys as its settings."""

    model_config = ConfigDict(extra="allow")

    name: Any  # a built-in name, `module:Class`, or from Python the class itself

    @model_validator(mode="before")
    @classmethod
    def _from_name(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) or callable(value) else value

    @property
    def settings(self) -> Options:
        return dict(self.model_extra or {})


class MethodSpec(Plugin):
    # Options that only this method's agents need, so they go when the method is replaced.
    task_options: Options = Field(default_factory=dict)


class Tighten(Settings):
    """Each generation, raise a whole-number option just enough to hold the best to a ceiling."""

    option: str
    ceiling: float  # the best fitness allowed; for a measure that is minimised, the lowest
    start: int = 0


class TaskSpec(Settings):
    id: str
    options: Options = Field(default_factory=dict)
    cases: list[Options] = Field(default_factory=list, max_length=10_000)
    combine: Literal["mean", "sum"] = "mean"
    episodes: int = Field(1, ge=1, le=10_000)
    seeds: Literal["generation", "run"] = "generation"
    tighten: Tighten | None = None


class Threshold(Settings):
    """Met when any individual reaches it."""

    component: str = "fitness"
    at_least: float | None = None
    at_most: float | None = None

    @model_validator(mode="after")
    def _check_bound(self) -> Self:
        if (self.at_least is None) == (self.at_most is None):
            raise ValueError("give one of at_least and at_most")
        return self


class EarlyTermination(Settings):
    """Stop an episode that is below the previous generation's median at a mark."""

    marks: list[Annotated[float, Field(gt=0, lt=1)]] = Field([0.25, 0.5, 0.75], min_length=1)
    after: int = Field(3, ge=1)  # generations of the stage that are played in full


class Stage(Settings):
    task: str | None = None
    options: Options = Field(default_factory=dict)
    niches: dict[Name, str] = Field(default_factory=dict, max_length=100)
    generations: Count | None = None
    until_generation: Count | None = None
    evaluations: Count | None = None
    steps: Count | None = None
    threshold: Threshold | None = None
    early_termination: EarlyTermination | None = None
    selection: Literal["fitness", "random"] = "fitness"
    fresh_start: bool = False

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.task is None) == (not self.niches):
            raise ValueError("give either a task or niches")
        if not (self.generations or self.until_generation or self.evaluations or self.steps):
            raise ValueError(
                "give generations, until_generation, evaluations or steps: "
                "a stage must end even if no threshold is met"
            )
        return self

    @property
    def tasks(self) -> dict[str, str]:
        """The name of each niche's task."""
        return {MAIN_NICHE: self.task} if self.task else self.niches


class Route(Settings):
    """Each generation, one viable individual tries to move this way."""

    source: str
    to: str
    tournament: int = Field(1, ge=1, le=10_000)


class Arm(Settings):
    stages: list[Stage] = Field(min_length=1, max_length=1_000)
    routes: list[Route] = Field(default_factory=list)
    method: MethodSpec | None = None
    population: int | None = Field(None, ge=1, le=MAX_POPULATION)
    options: Options = Field(default_factory=dict)
    control: str | None = None

    @property
    def planned_generations(self) -> int | None:
        """The most generations that a run can last, if every stage limits them."""
        end = 0
        for stage in self.stages:
            limits = [stage.until_generation, stage.generations and end + stage.generations]
            if not any(limits):
                return None
            end = max(end, min(filter(None, limits)))
        return end


class Outcome(Settings):
    """How arms are compared: the `fitness` column of results.csv."""

    control: str | None = None
    probe: str | None = None  # the task that judges the best individual, if not its own
    niche: str | None = None  # the last one, by default
    best_of: Literal["last_generation", "last_stage"] = "last_generation"
    transform: Literal["none", "log10"] = "none"
    target: float | None = None  # adds `success` and `reached`
    at_generations: list[Annotated[int, Field(ge=0)]] = Field(default_factory=list)


class HeldOut(Settings):
    """Tests of the best individual on every stage's task, on seeds that evolution never meets."""

    episodes: int = Field(3, ge=0, le=10_000)
    every: Count | None = None  # generations; by default, a tenth of the run


class StartFrom(Settings):
    """Begin with what an earlier study's runs ended with."""

    folder: str
    arm: str | None = None  # by default the arm of the same name, or the only one
    use: Literal["population", "champions"] = "population"


class Study(Settings):
    """A resolved study: sweeps and controls are arms, and every stage names an entry of `tasks`."""

    format: Literal[1] = 1
    name: Name = "study"
    description: str = ""
    runs: int = Field(10, ge=1, le=MAX_RUNS)
    seed: int = Field(0, ge=0, lt=2**62)
    population: int | None = Field(None, ge=1, le=MAX_POPULATION)
    log_every: Count = 1
    pictures: int = Field(2, ge=0)  # how many seeds of each arm draw their champions
    probes: list[str] = Field(default_factory=list)
    recorders: list[Plugin] = Field(default_factory=list)
    options: Options = Field(default_factory=dict)
    method: MethodSpec | None = None
    outcome: Outcome = Field(default_factory=Outcome)
    test: HeldOut = Field(default_factory=HeldOut)
    start_from: StartFrom | None = None
    tasks: dict[Name, TaskSpec] = Field(default_factory=dict)
    arms: dict[Name, Arm] = Field(min_length=1, max_length=MAX_ARMS)

    @property
    def seeds(self) -> range:
        return range(self.seed, self.seed + self.runs)

    def control_of(self, arm: str) -> str | None:
        """The arm that `arm` is compared with, if that is another arm of this study."""
        control = self.arms[arm].control or self.outcome.control or "control"
        return control if control in self.arms and control != arm else None

    def method_of(self, arm: str) -> MethodSpec:
        method = self.arms[arm].method or self.method
        if method is None:
            raise ValueError(f'arms.{arm}: it has no method; add one, such as method = "neat"')
        return method

    def task_in(self, arm: str, name: str) -> TaskSpec:
        """A named task or a bare id, with the method's, the study's and the arm's options added."""
        spec = self.tasks.get(name) or TaskSpec(id=name)
        own = self.arms[arm].options
        options = {**spec.options, **self.method_of(arm).task_options, **self.options, **own}
        return spec.model_copy(update={"options": options})

    def outcome_niche(self, arm: str) -> str:
        return self.outcome.niche or list(self.arms[arm].stages[-1].tasks)[-1]

    def outcome_task(self, arm: str) -> str:
        """The name of the task whose measure the arms are compared by."""
        return self.outcome.probe or self.arms[arm].stages[-1].tasks[self.outcome_niche(arm)]

    def to_data(self) -> dict[str, Any]:
        """Plain values, defaults included, from which `parse` rebuilds this study."""
        return dict(_without_blanks(self))


def _without_blanks(value: Any) -> Any:
    if isinstance(value, Settings):
        fields = type(value).model_fields
        blank = [name for name, item in value if name in fields and item in (None, [], {})]
        return {name: _without_blanks(item) for name, item in value if name not in blank}
    if isinstance(value, dict):
        return {key: _without_blanks(item) for key, item in value.items()}
    return [_without_blanks(item) for item in value] if isinstance(value, list) else value
