"""Which stored runs a grid may take as they are."""

import math
from dataclasses import replace

from confoundry.bench.execution.limits import Limits
from confoundry.bench.grid import Run
from confoundry.errors import InputError
from confoundry.store.records import Record, Store
from confoundry.store.scoring import score


def recall(run: Run, stores: list[Store], limits: Limits, retry: bool) -> Record | None:
    """A stored result that holds under these limits. The first store gets a copy of it."""
    found = [(store, record) for store in stores if (record := store.load(run.key)) is not None]
    found.sort(key=lambda pair: pair[1].status != "ok")
    for store, record in found:
        if _holds(record, limits, retry):
            try:
                current = scored(record, run)
            except InputError:  # its graph is damaged
                continue
            if store is not stores[0] or current is not record:
                stores[0].save(current)
            return current
    return None


def scored(record: Record, run: Run) -> Record:
    """The record, with counts from today's metrics and today's truth."""
    if record.graph is None or (record.counts and record.scored_by == run.case.scored_by):
        return record
    return replace(record, counts=score(run.case.truth, record.graph), scored_by=run.case.scored_by)


def _holds(record: Record, limits: Limits, retry: bool) -> bool:
    """Whether making the run again under these limits should end in the same way."""
    if record.status == "timeout":
        return not retry and record.timeout == limits.timeout
    if record.status == "memory":
        return not retry and (limits.memory or math.inf) <= (record.memory or math.inf)
    within = limits.exceeded(record.seconds, record.megabytes) is None
    return within and (record.status == "ok" or not retry)
