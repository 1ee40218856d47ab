"""`pin`, stopped at each point where it changes a file. DVC runs in this process, for speed."""

import os
import shutil
from argparse import Namespace
from contextlib import chdir, suppress
from itertools import count
from pathlib import Path

import pytest
from dvc.repo import Repo
from support import Project, paths, shell

from elbowroom.project import baseline
from elbowroom.project.commands import pin

UP_TO_FIT = ["load", "standardise", "elbow", "fit"]


def bring_up_to_date(*stages):
    Project(Path.cwd()).run(*stages)
    with Repo() as repo:
        for stage in stages:
            repo.commit(stage, force=True)


def pin_as(name):
    pin.run(Namespace(name=[f"0={name}"]))


def pinned_name():
    pinned = baseline.current(paths)
    if pinned is None:
        return None
    assert pinned.pin == pinned.model.version and pinned.customers.exists()
    return pinned.name(0)


def is_tidy():
    pinned = baseline.current(paths)
    own = {"baseline.json", f"pin-{pinned.pin}", f"pin-{pinned.pin}.dvc"} if pinned else set()
    return {path.name for path in paths.baseline.glob("[!.]*")} == own


def state(folder):
    files = [*folder.glob("data/baseline/**/*"), *folder.glob(".dvc/cache/files/**/*")]
    return frozenset(
        (file.relative_to(folder), file.read_bytes())
        for file in files
        if file.is_file() and file.suffix not in (".partial", ".tmp")
    )


def interrupt_pin(point, killed):
    """Press Ctrl-C at this point, after copying what a kill would leave. False past the last."""
    points = count()

    def watched(change):
        def call(*arguments, **options):
            change(*arguments, **options)
            target = str(arguments[-1])
            if ("baseline" in target or "cache" in target) and next(points) == point:
                shutil.copytree(Path.cwd(), killed)
                raise KeyboardInterrupt

        return call

    with pytest.MonkeyPatch.context() as patch, suppress(KeyboardInterrupt):
        for change in "replace", "rename", "unlink", "rmdir":
            patch.setattr(os, change, watched(getattr(os, change)))
        pin_as("new")
    return killed.exists()


def name_in_a_clone(folder):
    clone, storage = folder.with_name(f"{folder.name}-clone"), {"url": f"{folder}-storage"}
    config = {"core": {"remote": "storage"}, "remote": {"storage": storage}}
    with Repo(config=config) as repo:
        repo.push()
    shell(folder, "bash", "-euc", f"git add --all; git commit -m pin; git clone . '{clone}'")
    with chdir(clone):
        with Repo(config=config) as repo:
            repo.pull(allow_missing=True)
        return pinned_name()


@pytest.mark.parametrize(
    ("before", "refit"),
    [(None, False), ("old", True), ("old", False)],
    ids=["first", "next", "renaming"],
)
@pytest.mark.slow
def test_every_stop_leaves_a_pin_that_a_clone_can_pull(repository, tmp_path, before, refit):
    repository.set(k=2, elbow={"k_max": 1})
    bring_up_to_date(*UP_TO_FIT)
    if before:
        pin_as(before)
    if refit:
        bring_up_to_date("load", "standardise", "fit")

    stops = {}
    for point in count():
        stopped, killed = tmp_path / f"stopped-{point}", tmp_path / f"killed-{point}"
        with chdir(shutil.copytree(repository.folder, stopped)):
            if not interrupt_pin(point, killed):
                assert pinned_name() == "new" and is_tidy()
                break
        stops |= {state(killed): killed, state(stopped): stopped}

    names = set()
    for folder in stops.values():
        with chdir(folder):
            names.add(pinned_name())
            assert name_in_a_clone(folder) == pinned_name()
            bring_up_to_date("load", "standardise", "fit")
            pin_as("again")
            assert pinned_name() == "again" and is_tidy()
    assert names == {before, "new"}
