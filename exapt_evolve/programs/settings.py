"""The settings of genetic programming. The defaults here are Koza's; a language has its own."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from exapt_evolve.methods.ga import GASettings
from exapt_evolve.programs.tree import MAX_SIZE

Initialiser = Literal["ramped", "sized", "stepwise"]
Crossover = Literal["koza", "uniform", "descending", "lockstep"]
Mutation = Literal["koza", "subtree", "raise", "lower", "shrink", "grow", "point", "gradual"]
Weight = Annotated[float, Field(ge=0)]
Size = Annotated[int, Field(ge=1, le=MAX_SIZE)]


class GPSettings(GASettings):
    tournament: int = Field(7, ge=1, le=10_000)
    crossover: float = Field(0.9, ge=0, le=1)

    functions: tuple[str, ...] | None = None  # by name; None for the language's usual ones
    terminals: tuple[str, ...] | None = None
    max_size: Size = 10_000
    max_depth: Size = MAX_SIZE  # a leaf has depth 1; a child that is too deep is its parent

    initialiser: Initialiser = "ramped"
    initial_depths: tuple[Size, Size] = (2, 6)  # "ramped"
    initial_size: Size = 40  # "sized" and "stepwise"
    sizing_rounds: int = Field(5, ge=1, le=1000)  # "sized", and "subtree" mutation
    duplicate_retries: int = Field(0, ge=0, le=10_000)  # in the first generation

    # Each operator's weight. A lone name stands for that operator alone.
    crossovers: dict[Crossover, Weight] = Field({"koza": 1.0})
    mutations: dict[Mutation, Weight] = Field({"koza": 1.0})
    mutation_depth: Size = 5  # "koza"
    mutation_size: Size = MAX_SIZE  # "subtree"
    point_rate: float = Field(0.05, ge=0, le=1)  # "point" and "gradual"

    @model_validator(mode="before")
    @classmethod
    def _weigh_lone_names(cls, values: object) -> object:
        if not isinstance(values, dict):
            return values
        names = [key for key in ("crossovers", "mutations") if isinstance(values.get(key), str)]
        return {**values, **{key: {values[key]: 1.0} for key in names}}

    @model_validator(mode="after")
    def _check_operators(self) -> Self:
        if not (any(self.crossovers.values()) and any(self.mutations.values())):
            raise ValueError("crossovers and mutations each need an operator with some weight")
        if self.initial_depths[0] > self.initial_depths[1]:
            raise ValueError("initial_depths must be the shallowest and then the deepest")
        return self
