"""What `init` has decided about a file, and what it must ask."""

from collections.abc import Callable
from dataclasses import dataclass

from elbowroom.config import Data
from elbowroom.errors import UserError, listed, quoted
from elbowroom.notices import Notice
from elbowroom.overrides import Overrides

MOST_CHOICES = 6


@dataclass(frozen=True)
class Question:
    doubt: str  # why it is asked
    text: str
    choices: list[Overrides]  # the likeliest first; each one settles the question


@dataclass(frozen=True)
class Proposal:
    data: Data  # with the likeliest choice for each open question
    decisions: dict[str, str]  # in words, such as {"customer": "'Email': holds e-mail addresses"}
    unused: dict[str, str]  # the other columns, each with the reason if it is not obvious
    notices: list[Notice]
    question: Question | None = None  # the first that is open

    def __str__(self) -> str:
        said = [f"  {role:<9} {text}" for role, text in self.decisions.items() if text]
        rest = [f"{quoted(name)} ({why})".removesuffix(" ()") for name, why in self.unused.items()]
        if rest:
            said.append(f"  {'not used':<9} {listed(rest, 5)}")
        return "\n".join([*said, *map(str, self.notices)])


class OpenQuestion(UserError):
    """A question, with the customers and the total that each of its choices gives."""

    def __init__(self, question: Question, results: list[str]) -> None:
        super().__init__(question, results)
        self.question, self.results = question, results

    def written(self, spell: Callable[[Overrides], str]) -> str:
        choices = list(map(spell, self.question.choices))
        width = max(map(len, choices))
        lines = [
            f"  {choice:<{width}}   # {result}"
            for choice, result in zip(choices, self.results, strict=True)
        ]
        return "\n".join([self.question.doubt, self.question.text, *lines])

    def __str__(self) -> str:
        return self.written(Overrides.as_options)


def named(names: list[str], most: int = 8) -> str:
    return listed(list(map(quoted, names)), most) if names else ""
