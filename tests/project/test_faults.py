"""Kills, a full disk, a folder that cannot be written, and two commands at once."""

import os
import random
import subprocess
import sys
import time

import numpy as np
import pyarrow as pa
import pytest
from numba.core.dispatcher import Dispatcher
from support import FIVE, paths, spenders

from elbowroom.data.export import export
from elbowroom.describe import tree
from elbowroom.errors import UserError
from elbowroom.kmeans import kernels, scans, seeding
from elbowroom.quality import silhouette
from elbowroom.storage import write_text

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")
KILLS = int(os.environ.get("KILLS", "2"))  # for each stage; raise it for a long trial


def outputs(project):
    files = [file for name in ("data", "metrics") for file in (project.folder / name).rglob("*")]
    return {
        file: file.read_bytes() for file in files if file.is_file() and ".partial" not in str(file)
    }


@pytest.fixture
def finished(repository):
    repository.use(spenders(60_000), id="Customer").set(k=3, elbow={"k_max": 3})
    return repository


@pytest.mark.slow
def test_a_killed_stage_leaves_no_partial_result(finished):
    rng = random.Random(0)
    for name in FIVE if KILLS < 5 else [*FIVE, "advise", "crosscheck", "evaluate", "report"]:
        began = time.monotonic()
        finished.shell(sys.executable, "stage.py", name)
        took, clean = time.monotonic() - began, outputs(finished)
        for _ in range(KILLS):
            with subprocess.Popen(
                [sys.executable, "stage.py", name], stdout=subprocess.DEVNULL
            ) as process:
                time.sleep(took * rng.uniform(0.3, 1))
                process.kill()
            assert outputs(finished).items() <= clean.items()
        finished.shell("dvc", "repro", "--single-item", name)
        assert outputs(finished) == clean
    assert not list(finished.folder.rglob("*.partial"))


def test_a_full_disk_gives_a_message_and_changes_nothing(finished):
    before = outputs(finished.run())
    for command in (
        "python stage.py load",
        "python stage.py fit",
        "python stage.py summarise",
        "elbowroom score customers.csv -o data/o.csv",
    ):
        assert "free" in finished.shell("bash", "-c", f"ulimit -f 50; {command}", ok=False)
        assert outputs(finished) == before and not list(finished.folder.rglob("*.partial"))


def test_a_full_disk_under_dvcs_own_records(repository):
    repository.set(k=2, elbow={"k_max": 2}).shell("dvc", "repro", "fit")
    assert "free" in repository.shell("bash", "-c", "ulimit -f 8; elbowroom pin", ok=False)


def test_no_kernel_returns_an_array():
    """Ctrl-C while Numba builds one ends in a SystemError."""
    found = [
        signature.return_type
        for module in (kernels, scans, seeding, silhouette, tree)
        for each in vars(module).values()
        if isinstance(each, Dispatcher) and not each.targetoptions.get("forceinline")
        for signature in each.nopython_signatures
    ]
    assert found and not any("array" in str(kind) for kind in found)


def test_a_workbook_is_refused_early_and_is_the_same_bytes_twice(tmp_path, monkeypatch):
    batch = pa.record_batch({"id": np.arange(600_000)})
    with monkeypatch.context() as patch, pytest.raises(UserError, match="1,048,575 rows"):
        patch.delattr("xlsxwriter.Workbook")
        export(tmp_path / "a.xlsx", [batch, batch])
    export(tmp_path / "a.xlsx", [batch[:3]])
    time.sleep(1)
    export(tmp_path / "b.xlsx", [batch[:3]])
    assert (tmp_path / "a.xlsx").read_bytes() == (tmp_path / "b.xlsx").read_bytes()


def test_text_that_does_not_fit_leaves_the_old_file_whole(tmp_path):
    import resource

    file, limits = tmp_path / "report.html", resource.getrlimit(resource.RLIMIT_FSIZE)
    file.write_text("the last report")
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises((UserError, OSError)):
            write_text(file, "x" * 2000)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert file.read_text() == "the last report" and list(tmp_path.iterdir()) == [file]


def test_an_unwritable_folder_gives_a_message(project):
    (project.folder / "metrics").write_text("in the way")
    project.run("load", "standardise")
    assert "Cannot write metrics" in project.shell("elbowroom", "stage", "elbow", ok=False)


def test_two_commands_at_once(finished):
    finished.run()
    command = ["elbowroom", "score", "customers.csv", "-o", "out.csv"]
    processes = [subprocess.Popen(command, stdout=subprocess.DEVNULL) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert finished.assignments("out.csv").segment.equals(
        finished.assignments(paths.assignments).segment
    )
