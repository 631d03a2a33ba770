"""Stores on unusual file systems, and copies of them."""

import shutil
import sqlite3
from types import SimpleNamespace

import pytest

from panmix import Run, hookimpl, maximize
from panmix_binary import Bits
from panmix_store import Store, read_store
from small_runs import ga


def search(path, *plugins, genome=None):
    return maximize(sum, genome or Bits(9), ga(), evaluations=30, plugins=[Store(path), *plugins])


def test_a_run_leaves_one_file_and_a_refusal_none(tmp_path, caplog):
    search(tmp_path / "run.db")
    with pytest.raises(ValueError, match="cannot resume"):
        search(tmp_path / "run.db", genome=Bits(8))
    assert [file.name for file in tmp_path.iterdir()] == ["run.db"]
    assert not caplog.text


def test_a_copy_without_the_log_holds_the_run_and_says_what_it_may_lack(
    tmp_path, caplog, monkeypatch
):
    monkeypatch.setattr("panmix_store._pace._RATIO", 0)  # As if evaluations were slow.
    run = Run(Bits(9), ga(), maximize=True, plugins=[Store(tmp_path / "run.db")])
    assert read_store(tmp_path / "run.db").evaluations == 0
    for _ in range(7):
        ids, x = run.ask(1)
        run.tell(ids, x.sum(axis=1))
    copy = shutil.copy(tmp_path / "run.db", tmp_path / "copy.db")
    run.stop()
    assert not caplog.text
    assert read_store(copy).evaluations == 7
    assert search(copy).seed == run.seed
    assert caplog.text.count("copy.db-wal is missing. It holds 7 evaluations") == 2


@pytest.fixture
def mount(tmp_path, monkeypatch):
    def pretend(kind, options):
        root = SimpleNamespace(mountpoint=tmp_path.anchor, fstype="ext4", opts="rw")
        share = SimpleNamespace(mountpoint=str(tmp_path.resolve()), fstype=kind, opts=options)
        monkeypatch.setattr("psutil.disk_partitions", lambda all: [root, share])

    return pretend


@pytest.mark.parametrize(("kind", "log"), [("nfs4", False), ("lustre", False), ("xfs", True)])
def test_a_network_file_system_gets_no_write_ahead_log(tmp_path, mount, kind, log):
    class Watcher:
        @hookimpl
        def generation_ended(self, run):
            seen.append((tmp_path / "run.db-wal").exists())
            assert read_store(tmp_path / "run.db").evaluations == run.evaluations

    seen = []
    mount(kind, "rw,local_lock=none")
    assert search(tmp_path / "run.db", Watcher()).value == search(tmp_path / "run.db").value
    assert seen == [log]


def test_a_network_file_system_with_local_locks_is_refused(tmp_path, mount):
    mount("nfs", "rw,nolock")
    with pytest.raises(ValueError, match=r"network file system \(nfs\).*nolock.*local disk"):
        search(tmp_path / "run.db")
    assert not list(tmp_path.iterdir())


def test_a_file_system_without_locks_is_not_taken_for_another_run(tmp_path, monkeypatch):
    def connect(*arguments, **options):
        raise sqlite3.OperationalError("database is locked")  # What SQLite makes of ENOLCK.

    monkeypatch.setattr(sqlite3, "connect", connect)
    with pytest.raises(ValueError, match="cannot lock files"):
        search(tmp_path / "run.db")
    assert not list(tmp_path.iterdir())
