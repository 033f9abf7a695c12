"""The core's requests as Dask tasks. It says what to train and where; Dask runs and retries."""

import asyncio
import time
import uuid
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import CancelledError, wait
from typing import Any, TypeAlias

import dask
import distributed
import numpy as np
from dask.delayed import delayed
from distributed import Client, Future, WorkerPlugin, get_worker

from tabmlp import _core

# A member's state, and rounds of legs, each with the number of its shard.
Journey: TypeAlias = tuple[bytes, list[list[tuple[int, bytes]]]]

_SECONDS_BETWEEN_LOOKS = 1


def _patience() -> float:
    """How long a cluster may be silent, or have no worker."""
    return float(dask.utils.parse_timedelta(dask.config.get("distributed.comm.timeouts.connect")))


class Workers:
    """One call's use of a cluster. The core reads `slots` and `shards`, and calls the rest."""

    shards = 0

    def __init__(self, client: Client) -> None:
        self._client = client
        self._lost = False
        self.slots = self._wait_for_slots()

    def close(self) -> None:
        """Frees what the workers hold for this call."""

    def share(self, packed: bytes) -> None:
        raise NotImplementedError

    def travel(self, journeys: list[Journey]) -> list[bytes]:
        ends = []
        for state, rounds in journeys:
            for legs in rounds:
                copies = [self._leg(shard, state, leg) for shard, leg in legs]
                state = copies[0] if len(copies) == 1 else delayed(_average)(copies)
            ends.append(state)
        return self.gather(ends)

    def gather(self, tasks: Sequence[Any]) -> list[Any]:
        futures = self._submit(tasks)

        async def fetch() -> list[Any]:
            return list(await self._client.gather(futures, asynchronous=True))

        # Dask would wait for workers for ever, also for those that die with a finished result.
        results = asyncio.run_coroutine_threadsafe(fetch(), self._client.loop.asyncio_loop)
        try:
            while not wait([results], _SECONDS_BETWEEN_LOOKS).done:
                self._wait_for_slots()
            return results.result()
        except CancelledError as error:
            self._workers()
            raise _core.Error("the cluster cancelled the work") from error
        finally:
            results.cancel()
            release(futures)

    def _leg(self, shard: int, state: Any, leg: bytes) -> Any:
        raise NotImplementedError

    def _submit(self, tasks: Sequence[Any]) -> list[Future]:
        # Weights go in the graph on purpose: what is scattered is lost with a worker.
        with dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"}):
            return list(self._client.compute(list(tasks)))

    def _wait_for_slots(self) -> int:
        """The workers' threads, once the cluster can go on."""
        give_up = time.monotonic() + _patience()
        while True:
            workers = self._workers()
            paused = any(worker["status"] == "paused" for worker in workers)
            busy = any(
                worker["metrics"].get("task_counts", {}).get("executing") for worker in workers
            )
            if workers and (busy or not paused):
                return sum(worker["nthreads"] for worker in workers)
            if time.monotonic() > give_up:
                raise _core.Error(
                    "the workers are out of memory; use smaller partitions or raise their limit"
                    if workers
                    else f"the cluster has had no workers for {_patience():g} seconds"
                )
            time.sleep(0.1)

    def _workers(self) -> list[Any]:
        client = self._client
        self._lost = True  # until it answers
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

    def __init__(self, kind: Callable[[Any], Any], packed: bytes) -> None:
        self.kind = kind
        self.value: Any = packed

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

    def share(self, packed: bytes) -> None:
        self._name = f"tabmlp-{uuid.uuid4().hex}"
        self._client.register_plugin(_Resident(self._kind, packed), name=self._name)

    def try_out(self, trials: list[bytes]) -> list[bytes]:
        return self.gather([self._task("trial", "try_out", trial) for trial in trials])

    def close(self) -> None:
        if self._name is not None and not self._lost:
            self._client.unregister_worker_plugin(self._name)

    def _leg(self, shard: int, state: Any, leg: bytes) -> Any:
        return self._task("member", "travel", state, leg)

    def _task(self, label: str, method: str, *arguments: Any) -> Any:
        return delayed(_with_resident, name=f"tabmlp-{label}")(self._name, method, *arguments)
