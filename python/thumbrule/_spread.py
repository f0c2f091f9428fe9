"""Runs the shards of one exact search on an executor, which does all the scheduling."""

import os
import uuid
import warnings
from concurrent.futures import FIRST_COMPLETED, Future, wait
from numbers import Integral
from typing import Any

from . import _core
from ._job import Job
from ._messages import ThumbruleError
from ._session import Session

# On Dask, smaller shards lose less when a worker dies, and give work to one that joins.
_SHARDS_PER_THREAD = 4
_TICK_SECONDS = 0.2


class _Parcel:
    """What every shard needs. Unlike a tuple or a dataclass, Dask does not look inside it."""

    def __init__(self, job: Job, warm: str, threads: int) -> None:
        self.job, self.warm, self.threads = job, warm, threads

    def itself(self) -> "_Parcel":
        return self


def _prove(parcel: _Parcel, index: int, count: int) -> str:
    return _core.prove(parcel.job, Session(parcel.threads), parcel.warm, (index, count))


def spread(
    job: Job, session: Session, executor: Any, shards: int | None
) -> tuple[_core.Found, list[_core.Model]]:
    if shards is not None and not (isinstance(shards, Integral) and shards >= 1):
        raise ThumbruleError(f"shards must be a whole number from 1, not {shards!r}")
    warm, planned_seconds, notes = _core.warm(job, session)
    if planned_seconds == 0:
        return _core.merge([warm], notes, session)
    parcel: Any = _Parcel(job, warm, session.threads or 1)
    client = _dask_client(executor)
    if client is None:
        # The table travels with each shard, so there is one shard for each worker.
        count = shards or getattr(executor, "_max_workers", None) or os.cpu_count() or 1
    else:
        count = shards or _SHARDS_PER_THREAD * max(sum(client.nthreads().values()), 1)
        executor = client.get_executor() if executor is client else executor
        parcel = _share(client, parcel)
    futures = [executor.submit(_prove, parcel, index, count) for index in range(count)]
    return _core.merge(_gather(futures, session), notes, session)


def _dask_client(executor: object) -> Any:
    client = getattr(executor, "_client", executor)
    return client if hasattr(client, "get_executor") and hasattr(client, "nthreads") else None


def _share(client: Any, parcel: _Parcel) -> Any:
    """As the result of a task, the table reaches each worker once and outlives any of them."""
    with warnings.catch_warnings():
        # Dask would suggest scatter, whose data is lost with the workers that hold it.
        warnings.filterwarnings("ignore", "Sending large graph")
        return client.submit(_Parcel.itself, parcel, key=f"thumbrule-table-{uuid.uuid4().hex}")


def _gather(futures: list[Future[str]], session: Session) -> list[str]:
    pending, parts = set(futures), list[str]()
    try:
        while pending:
            done, pending = wait(pending, _TICK_SECONDS, FIRST_COMPLETED)
            parts.extend(future.result() for future in done)
            if session.progress:
                session.progress("Exact search", len(parts), len(futures))
    finally:
        for future in pending:
            future.cancel()
    return parts
