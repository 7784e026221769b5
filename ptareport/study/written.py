"""Everything in an analysis that is written in the model language, parsed."""

from dataclasses import dataclass, field

from ptareport.errors import InputError, Problem
from ptareport.language.parse import parse_expression, parse_model
from ptareport.language.syntax import Statement, names_in
from ptareport.spec.source import Source


@dataclass
class Written:
    """For one model: its lines, and the expressions that are evaluated after them."""

    name: str | None = None
    """The model's name, if it is one of an average."""
    statements: list[Statement] = field(default_factory=list)
    pta: dict[str, Statement] = field(default_factory=dict)
    target_doses: dict[str, str] = field(default_factory=dict)
    """The `pta` targets that are a column of the draws instead."""
    population: dict[str, Statement] = field(default_factory=dict)
    response: Statement | None = None
    """The response whose effective doses are wanted."""
    keep: Statement | None = None
    """The condition that picks rows of a table of simulations."""
    problems: list[Problem] = field(default_factory=list)

    @property
    def home(self) -> tuple[str, ...]:
        """The section that holds the model's own `draws`, `constants` and `model`."""
        return () if self.name is None else ("models", self.name)

    def read(self) -> list[str]:
        """Every name that is read, in order."""
        others = [*self.pta.values(), *self.population.values(), self.response, self.keep]
        parts = [statement.value for statement in (*self.statements, *others) if statement]
        return list(dict.fromkeys(name for part in parts for name in names_in(part)))

    def defined(self) -> set[str]:
        return {name.name for statement in self.statements for name in statement.names}


def parse_written(source: Source, model: str | None) -> Written:
    analysis, written = source.analysis, Written(model)

    def expression(text: str, *path: str) -> Statement | None:
        try:
            return parse_expression(text, source.draft.text_place(*path))
        except InputError as error:
            written.problems += error.problems
            return None

    own = [(analysis.models[model].model, ("models", model, "model"))] if model is not None else []
    for text, path in [*own, (analysis.model, ("model",))]:
        statements, problems = parse_model(text, source.draft.text_place(*path))
        written.statements += statements
        written.problems += problems
    for name, target in analysis.pta.targets.items() if analysis.pta else ():
        if target.target_dose is not None:
            written.target_doses[name] = target.target_dose
        elif found := expression(str(target.event), "pta", "targets", name):
            written.pta[name] = found
    for name, text in analysis.population.targets.items() if analysis.population else ():
        if found := expression(text, "population", "targets", name):
            written.population[name] = found
    if analysis.pta and analysis.pta.effective_doses:
        written.response = expression(analysis.pta.effective_doses.response, "pta", "effective_doses", "response")
    if analysis.simulations and analysis.simulations.keep:
        written.keep = expression(analysis.simulations.keep, "simulations", "keep")
    return written
