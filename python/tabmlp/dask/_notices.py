"""What tasks have to say, brought to the client. A warning raised on a worker would go unseen."""

import re
import uuid
from contextlib import suppress
from dataclasses import dataclass, field
from weakref import WeakSet

from distributed import Client, default_client, get_worker

from tabmlp._monitor import Monitor, warn

# The pairs of a prediction and a kind of warning that this process has raised.
_raised: set[tuple[str, str]] = set()
_subscribed: WeakSet[Client] = WeakSet()


class TaskMonitor(Monitor):
    """Keeps a task's warnings apart from its notices, and raises none."""

    def __init__(self) -> None:
        super().__init__(verbose=False)
        self.warnings: list[str] = []

    def warn(self, text: str) -> None:
        self.warnings.append(text)


def kind_of(warning: str) -> str:
    """What a warning says and of which column, without the counts and cells that vary by part."""
    warning = re.sub(r"a (random sample|shuffled shard) of ", "", warning)
    first_name = re.search(r"(?<!\w)'[^']*'", warning)
    words = re.sub(r"\([^()]*\)|(?<!\w)'[^']*'", "", warning)
    return (first_name[0] if first_name else "") + re.sub(r"s\b|[\W\d]", "", words)


def pass_on(warnings: list[str], monitor: Monitor) -> None:
    """Raises one warning of each kind that `monitor` has not raised yet."""
    known = {kind_of(text.removeprefix("warning: ")) for text in monitor.notices}
    for text in warnings:
        if kind_of(text) not in known:
            known.add(kind_of(text))
            monitor.warn(text)


def _raise_once(event: tuple[float, tuple[str, str]]) -> None:
    _, (prediction, text) = event
    if (prediction, kind_of(text)) not in _raised:
        _raised.add((prediction, kind_of(text)))
        warn(text)


@dataclass(frozen=True)
class WarningChannel:
    """Carries the warnings of one lazy prediction, which runs after the call has returned."""

    topic: str | None
    prediction: str = field(default_factory=lambda: uuid.uuid4().hex)

    @classmethod
    def to(cls, client: Client | None) -> "WarningChannel":
        with suppress(ValueError):  # without any client, Dask computes in this process
            client = client or default_client()
        if client is None or client.status != "running":
            return cls(None)
        topic = f"tabmlp-warnings-{client.id}"
        # A second subscription under one name would be logged as a mistake.
        if client not in _subscribed:
            client.subscribe_topic(topic, _raise_once)
            _subscribed.add(client)
        return cls(topic)

    def send(self, text: str) -> None:
        if self.topic is not None:
            with suppress(ValueError):  # the user may have chosen a local scheduler after all
                get_worker().log_event(self.topic, (self.prediction, text))
                return
        _raise_once((0, (self.prediction, text)))
