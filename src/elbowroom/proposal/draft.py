"""What a proposal holds."""

from dataclasses import dataclass

from elbowroom.config import Data
from elbowroom.display import table
from elbowroom.notices import Notice
from elbowroom.proposal.roles import Role


@dataclass(frozen=True)
class Proposal:
    data: Data
    roles: list[Role]
    notices: list[Notice]

    def __str__(self) -> str:
        rows = [(each.column, each.role, each.why) for each in self.roles]
        return "\n".join([table(["column", "role", "why"], rows, left=3), *map(str, self.notices)])
