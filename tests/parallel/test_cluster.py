"""A real scheduler and workers, on loopback."""

import socket
import sys
import threading

import dask.array as da
import numpy as np
import psutil
import pytest
from distributed import Client, LocalCluster, wait
from support import FIVE, scaled, spenders, spending

import elbowroom
from elbowroom.errors import UserError


@pytest.fixture
def client():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": None,
        "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"},
        "worker_dashboard_address": "127.0.0.1:0",
    }
    with (
        LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        Client(cluster) as client,
    ):
        yield client


def in_files(project, table, count):
    folder = project.folder / f"in-{count}"
    folder.mkdir()
    for i, rows in enumerate(np.array_split(np.arange(len(table)), count)):
        table.iloc[rows].to_parquet(folder / f"{i:02}.parquet")
    return project.use(None, folder.name, id="Customer")


def executed(client):
    return client.run(lambda dask_worker: dask_worker.state.executed_count)


def moved(client):
    """The bytes that workers have fetched from each other."""
    logs = client.run(lambda dask_worker: list(dask_worker.transfer_incoming_log))
    return sum(transfer["total"] for log in logs.values() for transfer in log)


@pytest.mark.slow
def test_same_bytes_for_any_files_and_workers_even_if_one_dies(project, client, monkeypatch):
    table = spenders(120_000)
    project.set(k=4, elbow={"k_max": 4}, standardise={"transform": "log1p", "set_aside": 0.01})
    local = in_files(project, table, 1).run(*FIVE, "advise", "crosscheck", "evaluate").results()

    monkeypatch.setenv("ELBOWROOM_SCHEDULER", client.scheduler.address)
    assert (
        in_files(project, table, 5).run(*FIVE, "advise", "crosscheck", "evaluate").results()
        == local
    )
    assert min(executed(client).values()) > 50

    in_files(project, table, 3).run("load", "standardise")
    before, done, killed = executed(client), threading.Event(), []

    def kill_one_in_the_middle():
        while not done.wait(0.01):
            for worker, count in executed(client).items():
                if count > before[worker] + 15:
                    killed.append(
                        client.run(lambda: psutil.Process().pid, workers=[worker])[worker]
                    )
                    return psutil.Process(killed[0]).kill()

    killer = threading.Thread(target=kill_one_in_the_middle)
    killer.start()
    project.run("elbow")
    done.set()
    killer.join()
    assert killed and project.run("fit", "summarise").results() == local


def test_dask_array_stays_on_the_workers(client):
    X = scaled(spending(300_000))
    futures = client.scatter(np.array_split(X, 4))
    array = da.concatenate([da.from_delayed(future, (75_000, 6), float) for future in futures])
    array = array.persist()
    wait(array)
    before = moved(client)
    local, model = elbowroom.KMeans(4).fit(X), elbowroom.KMeans(4).fit(array)
    assert moved(client) - before == 0
    assert (model.cluster_centers_ == local.cluster_centers_).all()
    assert isinstance(model.labels_, da.Array) and (model.labels_.compute() == local.labels_).all()
    assert (model.transform(array).compute() == local.transform(X)).all()
    with_empty_chunk = array.rechunk({0: (len(X), 0)})
    assert elbowroom.elbow(with_empty_chunk, 2).sse == elbowroom.elbow(X, 2).sse


def test_dask_array_without_a_cluster():
    X = spending(5000)
    assert elbowroom.elbow(da.from_array(X, (999, 2)), 3).sse == elbowroom.elbow(X, 3).sse


def test_another_version_on_a_worker_is_refused(project, client):
    client.run(exec, "import elbowroom; elbowroom.__version__ = '0.0.1'")
    said = project.shell(
        "elbowroom", "stage", "load", ok=False, ELBOWROOM_SCHEDULER=client.scheduler.address
    )
    assert "has elbowroom 0.0.1" in said


def test_no_quiet_local_run(project, monkeypatch):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{ours.getsockname()[1]}"
        assert "No Dask scheduler answers" in project.shell(
            "elbowroom", "stage", "load", ok=False, ELBOWROOM_SCHEDULER=address
        )
        monkeypatch.setenv("ELBOWROOM_SCHEDULER", address)
        monkeypatch.setitem(sys.modules, "distributed", None)
        with pytest.raises(UserError, match="pip install"):
            project.run("load")
