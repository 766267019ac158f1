"""Hands an idle worker process on to the next test, since starting one takes most of a second."""

import pytest

# These tests are about how workers start and end.
FRESH = {"workers", "extractor", "chaos", "deploy"}


@pytest.fixture(autouse=True)
def warm_workers(request, monkeypatch):
    if request.path.parent.name in FRESH:
        from alfred_shared.workers import launch

        monkeypatch.setattr(launch, "_early", {})
        return
    from alfred_shared.workers.launch import Launched, _early
    from alfred_shared.workers.pool import WorkerPool

    close = WorkerPool.close

    def keep_one(pool):
        if pool._idle and pool._module.startswith("alfred_extractor") and not _early:
            worker = pool._idle.pop()
            pool._workers.remove(worker)
            _early[pool._module] = Launched(worker.process, worker._channel.dup())
            if worker._streams:
                worker._streams[1].transport.abort()
            else:
                worker._channel.close()
        close(pool)

    monkeypatch.setattr(WorkerPool, "close", keep_one)
