"""Turns the core's requests into Dask tasks. See `Workers` in src/distributed/backend.h."""

import asyncio
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, wait
from contextlib import suppress
from typing import Any, TypeAlias

import dask
import distributed
import numpy as np
from dask.delayed import delayed
from distributed import Client, Future, WorkerPlugin, get_worker

from tabmlp import _core

# A member's state and its rounds. A round is a list of tasks, each with the number of its shard.
TaskChain: TypeAlias = tuple[bytes, list[list[tuple[int, bytes]]]]

_POLL_SECONDS = 1
_MOST_ATTEMPTS = 3


def _patience() -> float:
    """How long a cluster may be silent, or have no worker."""
    return float(dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))


def _obstacle(workers: list[Any]) -> str | None:
    """Why the cluster cannot go on, if it cannot. Dask pauses a worker that is short of memory."""

    def has(worker: Any, *states: str) -> bool:
        return any(worker["metrics"].get("task_counts", {}).get(state) for state in states)

    if not workers:
        return (
            f"the cluster has had no workers for {_patience():g} seconds; if they take longer to "
            "start, raise Dask's distributed.comm.timeouts.connect"
        )
    paused = [worker for worker in workers if worker["status"] == "paused"]
    # A paused worker gets no new tasks, so it holds up only those that it already had.
    stuck = len(paused) == len(workers) or any(has(w, "ready", "waiting") for w in paused)
    if stuck and not any(has(worker, "executing") for worker in workers):
        return "the workers are out of memory; use smaller partitions or raise their limit"
    return None


class Workers:
    """One call's use of a cluster. The core reads `slots` and `shards`, and calls the rest."""

    shards = 0

    def __init__(self, client: Client) -> None:
        self._client = client
        self._lost = False
        # An adaptive cluster starts no worker until it has a task, and keeps one only while it
        # has work or holds a result.
        self._anchor = self._submit([delayed(int)()]) if client.status == "running" else []
        if not self._running():
            self.gather([delayed(int)(*self._anchor)])
        self.slots = max(1, sum(worker["nthreads"] for worker in self._running()))

    def close(self) -> None:
        """Frees what the workers hold for this call."""
        release(self._anchor)

    def broadcast(self, serialized: bytes) -> None:
        raise NotImplementedError

    def run_tasks(self, chains: list[TaskChain]) -> list[bytes]:
        ends = []
        for state, rounds in chains:
            for tasks in rounds:
                replicas = [self._shard_task(shard, state, task) for shard, task in tasks]
                state = replicas[0] if len(replicas) == 1 else delayed(_average)(replicas)
            ends.append(state)
        return self.gather(ends)

    def gather(self, tasks: Sequence[Any]) -> list[Any]:
        futures = self._submit(tasks)

        async def fetch() -> list[Any]:
            return list(await self._client.gather(futures, asynchronous=True))

        # Dask would wait for workers for ever, also for those that die with a finished result.
        results = asyncio.run_coroutine_threadsafe(fetch(), self._client.loop.asyncio_loop)
        last_able = time.monotonic()
        try:
            while not wait([results], _POLL_SECONDS).done:
                obstacle = _obstacle(self._workers())
                if obstacle is None:
                    last_able = time.monotonic()
                elif time.monotonic() > last_able + _patience():
                    raise _core.Error(obstacle)
            return results.result()
        except CancelledError as error:
            self._workers()
            raise _core.Error("the cluster cancelled the work") from error
        finally:
            results.cancel()
            release(futures)

    def _shard_task(self, shard: int, state: Any, task: bytes) -> Any:
        raise NotImplementedError

    def _submit(self, tasks: Sequence[Any]) -> list[Future]:
        # Weights go in the graph on purpose: what is scattered is lost with a worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            return list(self._client.compute(list(tasks)))

    def _running(self) -> list[Any]:
        return [worker for worker in self._workers() if worker["status"] == "running"]

    def _workers(self) -> list[Any]:
        client = self._client
        self._lost = True  # It counts as lost until the scheduler answers.
        if client.status != "running":
            raise _core.Error("the cluster was lost: its client is not connected")
        try:
            state = client.sync(
                client.scheduler.identity, n_workers=-1, callback_timeout=_patience()
            )
        except (OSError, distributed.TimeoutError) as error:
            raise _core.Error("the cluster was lost: its scheduler does not answer") from error
        self._lost = False
        return list(state["workers"].values())


def release(futures: Iterable[Future]) -> None:
    for future in futures:
        future.release()


def _average(states: list[bytes]) -> bytes:
    return _core.average(states)


class _Resident(WorkerPlugin):
    """Dask gives a plugin to each worker exactly once, also to those that join or restart."""

    def __init__(self, kind: Callable[[Any], Any], serialized: bytes) -> None:
        self.kind = kind
        self.value: Any = serialized

    def setup(self, worker: object) -> None:
        self.value = self.kind(np.frombuffer(self.value, np.uint8))


def _with_resident(name: str, method: str, *arguments: bytes) -> bytes:
    plugin: Any = get_worker().plugins[name]
    return bytes(getattr(plugin.value, method)(*arguments))


class WholeTable(Workers):
    """Every worker holds the whole table: encoded for members, or raw for trials."""

    def __init__(self, client: Client, kind: Callable[[Any], Any]) -> None:
        super().__init__(client)
        self._kind = kind
        self._name: str | None = None

    def broadcast(self, serialized: bytes) -> None:
        self._name = f"tabmlp-{uuid.uuid4().hex}"
        # Dask tells every worker, and fails if one of them retires or dies just then.
        for _ in range(_MOST_ATTEMPTS):
            with suppress(OSError):
                self._client.register_plugin(_Resident(self._kind, serialized), name=self._name)
                return
            self._workers()
        raise _core.Error("workers keep leaving as the table reaches them; they may lack memory")

    def run_trials(self, trials: list[bytes]) -> list[bytes]:
        return self.gather([self._task("trial", "run_trial", trial) for trial in trials])

    def close(self) -> None:
        super().close()
        if self._name is not None and not self._lost:
            with suppress(OSError):  # A worker that has left holds nothing.
                self._client.unregister_worker_plugin(self._name)

    def _shard_task(self, shard: int, state: Any, task: bytes) -> Any:
        return self._task("member", "run_task", state, task)

    def _task(self, label: str, method: str, *arguments: Any) -> Any:
        return delayed(_with_resident, name=f"tabmlp-{label}")(self._name, method, *arguments)
