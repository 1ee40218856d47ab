"""What `segment` and `load` give."""

import html
import warnings
from datetime import date
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
from msgspec.structs import asdict, replace

from elbowroom.api import tables
from elbowroom.config import Join
from elbowroom.errors import UserError
from elbowroom.overrides import Overrides
from elbowroom.pipeline import scoring
from elbowroom.pipeline.run import Results
from elbowroom.pipeline.tables import assignments, outlook, segments
from elbowroom.read import input_digest
from elbowroom.read.arrow import UNNAMED_INDEX
from elbowroom.records import to_plain
from elbowroom.storage import write_text


def _day(given: date | str) -> date:
    try:
        return date.fromisoformat(str(given)[:10])
    except ValueError:
        raise UserError(f"as_of is {given!r}. Use a date such as 2026-12-31.") from None


class Result:
    """Segments, with all that is known about them.

    Attributes
    ----------
    assignments : DataFrame
        `id` and `segment`, in the input's order.
    """

    def __init__(self, results: Results, table: pa.Table | Path, sides: list[Join]) -> None:
        self._run, self._table = results.run, table
        batches = assignments(results.dataset, results.model, results.labels)
        self.assignments = tables.frame(batches, results.dataset)
        self._sides = sides  # with paths that hold from here

    @property
    def k(self) -> int:
        return self._run.model.k

    @property
    def recommended_k(self) -> int:
        return self._run.advice.recommended_k

    @property
    def structure(self) -> str:
        """Say what the data supports: `natural`, `stable` or `arbitrary` segments."""
        return self._run.advice.structure

    @property
    def params(self) -> dict[str, Any]:
        """Give the parameters as params.yaml would hold them."""
        plain: dict[str, Any] = to_plain(self._run.config)
        if not isinstance(self._table, Path):
            plain["data"]["path"] = None
        return plain

    @property
    def segments(self) -> pd.DataFrame:
        """Give the columns of segments.csv, with exact means, and `stability`."""
        model, stabilities = self._run.model, self._run.evidence.quality.stabilities
        header, rows = segments(model, self._run.dataset.fields, self._run.summary)
        stability = pd.Series([stabilities[place] for place in model.order], dtype=float)
        return pd.DataFrame(rows, columns=header).assign(stability=stability)

    @property
    def usefulness(self) -> dict[str, float | None]:
        """Give the figures of metrics/outcome.json."""
        return asdict(self._run.evidence.usefulness)

    @property
    def outlook(self) -> pd.DataFrame | None:
        """Give what each segment did next, as in next.csv, if the lines are long enough."""
        if not (found := self._run.fit.outlook):
            return None
        header, rows = outlook(self._run.model, found)
        return pd.DataFrame(rows, columns=header)

    def score(
        self, table: Any, *, as_of: date | str | None = None, full: bool = False, **reading: Any
    ) -> pd.DataFrame:
        """Assign other customers, as `elbowroom score` does. Drift is a warning.

        `full` is its option --full. `reading` may give `encoding`, `sheet`, `decimal`,
        `day_first` and `date_format`.
        """
        model = self._run.model
        if isinstance(table, pd.DataFrame) and model.id in (None, UNNAMED_INDEX):
            by_index = model.id or (tables.has_own_index(table) and table.index.is_unique)
            if by_index and UNNAMED_INDEX not in table and table.index.nlevels == 1:
                table, model = table.rename_axis(UNNAMED_INDEX), replace(model, id=UNNAMED_INDEX)
        day = None if as_of is None else _day(as_of)
        given = tables.kept(table)
        is_same_file = (
            isinstance(given, Path) and isinstance(self._table, Path) and given == self._table
        )
        with tables.as_file(given) as (path, work):
            trained = replace(self._run.config.data, join=self._sides)
            data = scoring.for_file(trained, path, is_same_file, Overrides.from_keywords(reading))
            scored = scoring.score(model, data, day, full, work)
            frame = tables.frame(scored.batches, scored.dataset)
        said = [str(notice) for notice in scored.dataset.notices if notice.kind == "warning"]
        if left_out := scored.dataset.reconciliation.left_out:
            counts = ", ".join(f"{entry.rows:,} ({why})" for why, entry in left_out.items())
            said.append(f"Rows left out: {counts}.")
        for text in filter(None, [*said, scored.drift]):
            warnings.warn(text, stacklevel=2)
        return frame

    def report(self, path: str | Path) -> Path:
        """Write the report, one page that opens offline."""
        from elbowroom.report.page import render

        if Path(path).is_dir():
            raise UserError(f"{path} is a folder. Name a file, such as report.html.")
        write_text(Path(path), render(self._run))
        return Path(path)

    def to_sql(
        self, table: str, dialect: str = "duckdb", *, as_of: date | str | None = None
    ) -> str:
        """Write one SELECT that assigns the table's customers as `score` does."""
        from elbowroom.sql.query import select

        return select(self._run.model, table, dialect, None if as_of is None else _day(as_of))

    def to_project(self, folder: str | Path) -> Path:
        """Make a project with these parameters and this table, as `elbowroom init` does."""
        from elbowroom.project import scaffold

        if isinstance(self._table, Path) and input_digest(self._table) != self._run.digest:
            raise UserError(f"{self._table} has changed since it was segmented. Segment it again.")
        if self._run.model.baseline:
            warnings.warn("The new project has no baseline: pin and name again.", stacklevel=2)
        with scaffold.new_folder(Path(folder), self._table) as project:
            if isinstance(self._table, Path):
                path = scaffold.copy_input(self._table, project)
            else:
                path = project.raw / "customers.parquet"
                path.parent.mkdir(parents=True)
                tables.write(self._table, path)
            data = replace(
                self._run.config.data,
                path=project.relative(path),
                public=[],
                join=scaffold.copy_sides(self._sides, project),
            )
            scaffold.finish(project, replace(self._run.config, data=data))
        return Path(folder)

    def _shown(self) -> pd.DataFrame:
        table = self.segments
        first = ["segment", "label", "size", "share", "stability"]
        rest = [
            name for name in table if name not in first and (name != "name" or table.name.any())
        ]
        return table[first + rest]

    def _headline(self) -> str:
        return f"{self._run.dataset.rows:,} customers in {self.k} segments. {self._run.advice}"

    def __repr__(self) -> str:
        return f"{self._headline()}\n{self._shown().to_string(index=False, max_cols=10)}"

    def _repr_html_(self) -> str:
        table = self._shown().to_html(index=False, float_format="{:,.2f}".format, na_rep="")
        return f"<p>{html.escape(self._headline())}</p>{table}"
