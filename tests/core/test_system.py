"""The limit, and what is free of it, are the least that anything allows."""

import psutil
import pytest

from hive_kernel.core import memory

GB = 1 << 30


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Writes one of Linux's files, for a machine that has no others."""

    def forget():
        memory.memory_limit.cache_clear()
        memory._containers.cache_clear()

    def write(name, text):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
        forget()

    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_PROCESS", tmp_path)
    monkeypatch.setattr(memory, "_MACHINE", tmp_path / "meminfo")
    monkeypatch.setattr(memory, "_machine_memory", lambda: 900 * GB)
    monkeypatch.delenv("MEM_LIMIT", raising=False)
    forget()
    yield write
    forget()


def test_the_limit_follows_the_container_ulimit_and_binder(write, monkeypatch):
    assert memory.memory_limit() == 900 * GB
    write("cgroup", "0::/user/kernel\n")
    write("user/memory.max", "123456789\n")
    write("user/kernel/memory.max", "max\n")
    assert memory.memory_limit() == 123456789
    write("limits", "Max address space         2000000        unlimited        bytes\n")
    assert memory.memory_limit() == 2000000
    monkeypatch.setenv("MEM_LIMIT", "1000000")
    assert memory.memory_limit.__wrapped__() == 1000000


@pytest.mark.parametrize(
    ("membership", "limit", "statistics"),
    [
        ("0::/hub", "hub/memory.max", f"anon {498 * GB}\nfile {GB}\nshmem {GB}\nanon_thp {GB}\n"),
        ("4:memory:/hub", "memory/hub/memory.limit_in_bytes", f"rss {GB}\nshmem {GB}\ntotal_rss {498 * GB}\n"),
    ],
)
def test_the_containers_other_processes_leave_less_free(write, membership, limit, statistics):
    write("cgroup", membership)
    write(limit, str(500 * GB))
    write(f"{limit.rpartition('/')[0]}/memory.stat", statistics)
    assert memory.read_memory().free == GB


def test_so_do_the_machines(write):
    assert memory.read_memory().free == pytest.approx(900 * GB - psutil.Process().memory_info().rss, abs=GB / 10)
    write("meminfo", "MemFree:  7 kB\nMemAvailable:    1000 kB\nSwapTotal: 500 kB\nSwapFree:   24 kB\n")
    assert memory.read_memory().free == 1 << 20
