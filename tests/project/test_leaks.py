"""What must not reach git, a CI log, or another user of the machine."""

import os
import re
import stat

import numpy as np
import pandas as pd
import pytest
from databases import POSTGRES, needs_postgres, to_postgres
from samples import orders
from support import Project, paths, shell, wholesale

import elbowroom
from elbowroom.project.stages import Saved
from elbowroom.storage import digest


def test_a_report_anywhere_in_the_project_is_ignored(repository):
    found = elbowroom.segment(wholesale(), k=2, k_max=1, quiet=True)
    for name in "report.html", "for the board/Q3.HTM":
        found.report(repository.folder / name)
    assert repository.shell("git", "status", "--porcelain") == ""


def test_a_ci_log_has_no_total_and_no_id(project):
    lines = orders()
    project.adopt(lines)
    total = f"{lines.Amount.sum():,.2f}"
    assert total in project.shell("elbowroom", "stage", "load")
    said = project.shell("elbowroom", "stage", "load", CI="true")
    assert not re.search(r"\d\.\d\d", said) and "900" in said

    table = wholesale(ids=True)
    project.use(
        table.replace("C0007", "C0003"), id="Customer", lines=None, features=["Milk"], describe=[]
    )
    assert "'C0003'" in project.shell("elbowroom", "stage", "load", ok=False)
    said = project.shell("elbowroom", "stage", "load", ok=False, CI="true")
    assert "C0003" not in said and "row 5 and row 9, column 'Customer'" in said


@needs_postgres
@pytest.mark.slow
def test_a_database_keeps_long_ids_its_days_and_its_password(tmp_path):
    import psycopg

    lines = orders(count=600, customers=100)[["Customer", "Date", "Amount"]]
    lines["Customer"] = 10**16 + lines.Customer.str[1:].astype(int)
    name = f"lines_{os.getpid()}"
    with psycopg.connect(POSTGRES, autocommit=True) as db:
        to_postgres(db, name, lines, "TABLE")
        db.execute(f"""INSERT INTO {name} VALUES (NULL, '2026-02-01', 5)""")
        late = """("Date" + interval '23 hours') AT TIME ZONE 'UTC'"""
        db.execute(f'ALTER TABLE {name} ALTER "Date" TYPE timestamptz USING {late}')
        query = f"SELECT * FROM {name} WHERE 'a' LIKE '%';"
        options = ["--sql", query, "-S", "elbow.k_max=3", "-S", "data.lines.days=90"]
        shell(
            tmp_path, "elbowroom", "init", "p", *options, ELBOWROOM_DB=POSTGRES, PGTZ="Asia/Tokyo"
        )
        project = Project(tmp_path / "p")
        (project.folder / "data/raw/customers.csv-k2j4_x9a").write_text("of a failed update")
        assert "Warning" not in project.shell("dvc", "repro", "summarise")
        options = ["--table", name, "--dialect", "postgres", "--as-of", "2026-07-19"]
        db.execute("SET TIME ZONE 'Asia/Tokyo'")
        placed = db.execute(project.shell("elbowroom", "sql", *options)).fetchall()
        db.execute(f"DROP TABLE {name}")
    assigned = project.assignments().segment
    assert set(assigned.index) == set(lines.Customer.astype(str))
    assert {str(id_): segment for id_, segment, _ in placed} == assigned.to_dict()
    assert stat.S_IMODE((project.folder / ".dvc/config.local").stat().st_mode) == 0o600
    pins = (project.folder / "requirements.txt").read_text().lower()
    assert "sqlalchemy==" in pins and "psycopg==" in pins
    (project.folder / "data/raw/customers.csv-k2j4_x9a").unlink()
    assert "up to date" in project.shell("dvc", "status", "load")


def test_a_list_that_was_pinned_in_several_spellings_still_matches(repository):
    lines = orders().assign(Customer=lambda own: own.Customer + "@example.org")
    repository.adopt(lines)
    repository.set(k=3, elbow={"k_max": 1}).shell("dvc", "repro", "fit")
    repository.shell("elbowroom", "pin")
    # As an earlier version pinned it, with each customer's value parted between two spellings.
    [pinned] = paths.baseline.glob("pin-*/customers.parquet")
    listed = pd.read_parquet(pinned)
    parts = [listed.assign(id=spell(listed.id.str), value=listed.value * part) for spell, part in
             [(lambda ids: ids.upper(), 0.25), (lambda ids: ids.lower(), 0.75)]]  # fmt: skip
    pinned.unlink()
    pd.concat(parts).to_parquet(pinned, index=False)
    index = paths.baseline / "baseline.json"
    index.write_text(re.sub(r"[0-9a-f]{64}", digest([pinned]), index.read_text()))
    repository.run("fit")
    moved = Saved(paths).fit.changes.movements
    assert (moved.in_both, moved.came, moved.left, moved.at_risk.customers) == (40, 0, 0, 0)
    assert np.sum([flow.value_before for flow in moved.flows]) == pytest.approx(lines.Amount.sum())
