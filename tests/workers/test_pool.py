"""The worker pool, on real processes that evaluate each job as a Python expression."""

import sys

import pytest

from alfred_shared.errors import Refused
from alfred_shared.workers.frames import WorkerBug
from alfred_shared.workers.pool import WorkerPool

WORKER = """
import os, time
from alfred_shared.workers.child import serve_jobs
serve_jobs(lambda job, parent: eval(job), 1)
"""


@pytest.fixture
async def pool(tmp_path, monkeypatch):
    (tmp_path / "evaluator.py").write_text(WORKER)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    monkeypatch.setenv("ALFRED_LLM_API_KEY", "hunter2")
    pool = WorkerPool("evaluator", 1, 30)
    yield pool
    pool.close()


async def test_a_worker_gets_no_secrets(pool):
    environment = await pool.run("repr(os.environ).encode()")
    assert b"PYTHONPATH" in environment and b"hunter2" not in environment


@pytest.mark.parametrize(
    ("job", "code"),
    [
        ("os._exit(1)", "worker_crashed"),
        ("parent.send(2, b'no JSON')", "worker_crashed"),
        ("bytes(129 << 20)", "document_too_large"),
        pytest.param(
            "bytearray(2 << 30)[:1]",
            "document_too_large",
            marks=pytest.mark.skipif(sys.platform != "linux", reason="needs RLIMIT_DATA"),
        ),
    ],
)
async def test_a_worker_that_breaks_a_limit_fails_only_its_job(pool, job, code):
    with pytest.raises(Refused) as refusal:
        await pool.run(job)
    assert refusal.value.code == code
    assert await pool.run("b'next'") == b"next"


async def test_a_bug_is_reported_without_its_message(pool):
    with pytest.raises(WorkerBug, match=r"^ValueError at \S+:1$"):
        await pool.run("int('text of the document')")
