"""Against a real `dask scheduler` and `dask worker`s on 127.0.0.1."""

import contextlib
import os
import shutil
import signal
import socket

import psutil
import pytest
from processes import GATED, ending, figures, is_gone, running, wait_until

import chickensim
from chickensim import BotError, ChickensimError, InputError
from chickensim.workers import census
from chickensim.workers import cluster as clustering
from experiments.benchmark.cluster_cost import loopback_cluster

distributed = pytest.importorskip("distributed")

SOUND = ["heaviest", "random_move"]


@pytest.fixture(scope="module")
def gate(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        path = tmp_path_factory.mktemp("cluster") / "gate"
        patch.setenv("GATE", str(path))
        yield path


@pytest.fixture(scope="module")
def cluster(gate):
    with loopback_cluster() as cluster:
        cluster.workers = [cluster.add_worker(), cluster.add_worker()]
        yield cluster


@pytest.fixture(scope="module")
def client(cluster):
    with distributed.Client(cluster.address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=120)
        yield client


def players_on(cluster):
    return [child for worker in cluster.workers for child in psutil.Process(worker.pid).children()]


def test_the_figures_are_the_local_ones_and_nothing_is_left_behind(cluster, client):
    def last(view):
        return view.moves[-1]

    run = {"bots": [*SOUND, last], "rounds": 600_000, "seed": 2, "jobs": 1}
    assert figures(chickensim.tourney(cluster=client, **run)) == figures(chickensim.tourney(**run))
    assert client.status == "running"
    wait_until(lambda: all(map(is_gone, players_on(cluster))), 10)
    assert set(client.get_metadata("chickensim").values()) == {None}


def test_workers_do_not_need_the_bots_files(client, write_bot, tmp_path):
    write_bot("home/helper", "PLACE = int(open('place.txt').read())")
    write_bot("home/place.txt", "1")
    write_bot("home/mine", "from helper import PLACE\ndef choose(view):\n    return view.moves[PLACE]")
    with contextlib.chdir(tmp_path / "home"):
        run = {"bots": ["mine.py", "heaviest"], "seed": 2, "jobs": 1, "plain": True}
        whole = chickensim.tourney(rounds=400, **run)
        chickensim.tourney(rounds=20, out=tmp_path / "run", **run)
    shutil.rmtree(tmp_path / "home")
    assert figures(chickensim.resume(tmp_path / "run", rounds=400, jobs=1, cluster=client)) == figures(whole)


@pytest.mark.long
@pytest.mark.parametrize("deed", ["raise ValueError", "while True: pass", "os._exit(2)"])
def test_a_broken_bot_is_named_as_it_is_locally(client, write_bot, deed):
    source = f"import os\ndef choose(view):\n    if view.double == 5:\n        {deed}\n    return view.moves[0]"
    run = {"bots": [*SOUND, write_bot("mine", source)], "seed": 2, "jobs": 1, "plain": True, "move_timeout": 0.4}
    messages = []
    for where in (client, None):
        with pytest.raises(BotError, match=r"mine.py:4\)") as raised:
            chickensim.tourney(cluster=where, **run)
        messages.append(str(raised.value))
    assert messages[0] == messages[1]


def test_a_worker_of_another_version_is_refused(client):
    def pretend(version):
        from chickensim.workers import cluster_worker

        cluster_worker.VERSION = version

    one = [next(iter(client.nthreads()))]
    client.run(pretend, "0.0.1 (engine 0)", workers=one)
    try:
        with pytest.raises(InputError, match=rf"the worker {one[0]} has chickensim 0.0.1"):
            chickensim.tourney(SOUND, cluster=client, jobs=1)
    finally:
        client.run(pretend, clustering.cluster_worker.VERSION, workers=one)


def test_a_worker_that_breaks_ties_otherwise_plays_nothing_even_if_it_joins_late(client):
    def sort_otherwise(otherwise):
        import numpy as np

        from chickensim.workers import machine

        np.argsort = (lambda keys: len(keys) - 1 - keys[::-1].argsort()[::-1]) if otherwise else np._core.argsort
        machine.traits.cache_clear()

    one = [next(iter(client.nthreads()))]
    refusal = f"the worker {one[0]} differs from this machine in the way NumPy breaks ties, so"
    client.run(sort_otherwise, True, workers=one)
    try:
        with pytest.raises(InputError, match=refusal):
            chickensim.tourney(SOUND, cluster=client, jobs=1)
        late = client.submit(
            clustering.cluster_worker.entry_point(), clustering.cluster_worker.traits(), b"", workers=one
        )
        with pytest.raises(InputError, match=refusal):
            clustering.cluster_worker.admit(*late.result()[:2])
    finally:
        client.run(sort_otherwise, False, workers=one)


@pytest.mark.long
@pytest.mark.parametrize("when", ["before", "during"])
def test_a_frozen_worker_is_named_and_its_batches_go_to_the_others(cluster, client, monkeypatch, capsys, when):
    def freeze_once(pool, remotes):
        if remotes and not frozen:
            freeze()
        hand_over(pool, remotes)

    def freeze():
        frozen.append(cluster.workers[0])
        frozen[0].send_signal(signal.SIGSTOP)

    frozen, hand_over = [], clustering.ClusterPool._hand_over
    address = next(address for address, pid in client.run(os.getpid).items() if pid == cluster.workers[0].pid)
    monkeypatch.setattr(census, "SILENT_SECONDS", 2.0)
    monkeypatch.setattr(clustering.ClusterPool, "_hand_over", freeze_once)
    run = {"bots": SOUND, "rounds": 200_000, "seed": 2, "jobs": 1}
    try:
        if when == "before":
            freeze()
        result = chickensim.tourney(cluster=client, **run)
    finally:
        cluster.workers[0].send_signal(signal.SIGCONT)
    assert f"The worker {address} has been frozen for 2 s. Its batches go to the others." in capsys.readouterr().err
    assert figures(result) == figures(chickensim.tourney(**run))
    assert len(client.nthreads()) == 2


def test_a_frozen_scheduler_counts_as_lost(cluster, client, monkeypatch):
    monkeypatch.setattr(census, "SCHEDULER_SECONDS", 0.5)
    cluster.scheduler.send_signal(signal.SIGSTOP)
    try:
        with pytest.raises(ChickensimError, match=f"scheduler at {cluster.address} was lost"):
            chickensim.tourney(SOUND, cluster=client, jobs=1)
    finally:
        cluster.scheduler.send_signal(signal.SIGCONT)


def test_an_unreachable_scheduler_is_one_clear_error(monkeypatch, tmp_path):
    monkeypatch.setattr(clustering, "CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(InputError, match=f"no Dask scheduler answers at {address}"):
            chickensim.tourney(SOUND, cluster=address, jobs=1, out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
    with pytest.raises(InputError, match="takes an address"):
        chickensim.tourney(SOUND, cluster=8786, jobs=1)


@pytest.mark.long
def test_a_lost_worker_costs_only_its_batches_and_a_lost_scheduler_only_time(
    cluster, client, gate, write_bot, tmp_path
):
    """Last, since it takes the cluster apart."""
    bots = ["heaviest", write_bot("gated", GATED)]
    unbroken = chickensim.tourney(bots, rounds=20_000, seed=4, jobs=1)
    common = ("--cluster", cluster.address, "--jobs", 1, "--json")

    def saved_deals():
        return chickensim.load(tmp_path / "run").deals

    gate.touch()
    with running(tmp_path, "tourney", *bots, "--rounds", 20_000, "--seed", 4, "--out", "run", *common) as process:
        process.wait_for_save()
        orphans = wait_until(psutil.Process(cluster.workers[0].pid).children)
        cluster.workers[0].kill()
        wait_until(lambda: all(map(is_gone, orphans)), 10)
        for _ in range(2):
            wait_until(lambda before=saved_deals(): saved_deals() > before)  # noqa: B008
        process.send_signal(signal.SIGINT)
        assert f"chickensim resume run --jobs 1 --cluster {cluster.address}" in ending(process, 130)[1]

    before = saved_deals()
    with running(tmp_path, "resume", "run", *common) as process:
        wait_until(lambda: saved_deals() > before)
        client.close()
        cluster.scheduler.kill()
        errors = ending(process, 1)[1]
        assert f"the Dask scheduler at {cluster.address} was lost" in errors
    gate.unlink()
    assert figures(chickensim.resume(tmp_path / "run", jobs=1)) == figures(unbroken)
