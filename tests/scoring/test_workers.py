import os
import signal
import socket

import numpy as np
import pytest
from distributed import Client, LocalCluster
from pyoxigraph import Store

import fmebn
from fmebn import FmebnError, limits
from fmebn.knowledge_base import scoring, workers
from fmebn.progress import watching
from tests.scoring.servers import oxigraph, quads_of
from tests.scoring.support import fleet

LOOPBACK = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}


@pytest.fixture(scope="module")
def kb():
    """Lone ships, coupled ships, and a wreck whose findings are impossible."""
    kb = fleet("crewOf(a#, s#)", "~Suspect(a#) is very ?", "~Late(s#) = ?", ships=120)
    kb.observe(*(f"crewOf(owner{n % 3}, s{n})" for n in range(0, 120, 7)))
    kb.observe("sails(wreck, sea)", "crewOf(x, wreck)", "Late(wreck) = false", "Storm(sea) = true")
    return kb


@pytest.fixture(autouse=True)
def small_blocks(monkeypatch):
    monkeypatch.setattr(workers, "FIRST_BLOCK", 10)
    monkeypatch.setattr(workers, "next_block", lambda *_: 10)


def assert_same(scores, expected):
    assert (list(scores), list(map(str, scores.errors.values()))) == (
        list(expected),
        list(map(str, expected.errors.values())),
    )
    assert len(expected.errors) == 1
    np.testing.assert_allclose(scores.probabilities, expected.probabilities, atol=1e-12)


def test_processes_join_in_and_see_the_store_as_it_is_viewed(kb, monkeypatch):
    view = kb.assuming("Late(s99) is very false", "Suspect(a98) = true")
    expected, stages = view.score("Hostile", workers=1), set()
    monkeypatch.setattr("fmebn.reasoner.scoring.scorer.FIRST_BLOCK", 10)
    for name, value in {"LEAST_EACH": 0, "LEAST_SHARED": 1, "cores": lambda: 2}.items():
        monkeypatch.setattr(scoring, name, value)
    with watching(lambda stage, *_: stages.add(stage)):
        assert_same(view.score("Hostile"), expected)
    assert "Starting the workers" in stages


@pytest.mark.parametrize("read_only", [False, True])
def test_a_store_on_disk_can_be_read_by_a_worker(kb, tmp_path, read_only):
    with fmebn.open(tmp_path / "store") as stored:
        stored.add_document(kb.document())
    with fmebn.open(tmp_path / "store", read_only=read_only) as stored:
        replica = workers.replicate(stored.quads, tmp_path).open()
        assert set(quads_of(fmebn.KnowledgeBase(replica))) == set(quads_of(stored))


def test_dask_gives_the_local_answers_although_a_worker_is_killed_midway(kb, tmp_path, cli):
    expected, killed_at = kb.score("Hostile"), []
    Store(tmp_path / "store").bulk_extend(quads_of(kb))
    with (
        oxigraph(tmp_path / "store") as url,
        LocalCluster(n_workers=2, threads_per_worker=1, **LOOPBACK) as cluster,
        Client(cluster, set_as_default=False) as client,
        fmebn.load(url) as remote,
    ):
        pids = client.run(os.getpid)

        def kill(stage, done, total):
            if done and not killed_at and (busy := [name for name, tasks in client.processing().items() if tasks]):
                os.kill(pids[busy[0]], signal.SIGKILL)
                killed_at.append(done / total)

        with watching(kill):
            assert_same(remote.score("Hostile", scheduler=cluster.scheduler_address), expected)
        assert 0 < killed_at[0] < 1
        assert_same(kb.score("Hostile", scheduler=cluster.scheduler_address), expected)
        run = cli("score", url, "--node", "Hostile", "--scheduler", cluster.scheduler_address, "--only", "Ship=s1")
        assert float(run.out.split()[1].split(",")[1]) == pytest.approx(expected["s1"]["true"])


def test_a_cluster_with_no_workers_is_an_error(kb, monkeypatch):
    monkeypatch.setattr(limits, "CLUSTER_SECONDS", 0.5)
    with LocalCluster(n_workers=0, **LOOPBACK) as cluster, pytest.raises(FmebnError, match="has had no worker"):
        kb.score("Hostile", scheduler=cluster.scheduler_address)


def test_an_absent_scheduler_is_an_error(kb, monkeypatch):
    monkeypatch.setattr(limits, "CLUSTER_SECONDS", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with pytest.raises(FmebnError, match="the cluster failed"):
            kb.score("Hostile", scheduler=f"tcp://127.0.0.1:{unheard.getsockname()[1]}")
