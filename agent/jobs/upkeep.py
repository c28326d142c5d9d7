"""The server's housekeeping: prune old data, drop finished workflows, end runs that were lost."""

import time
from collections.abc import Collection
from datetime import UTC, datetime, timedelta
from functools import partial

from dbos import DBOS, WorkflowStatus

from agent.jobs.engine import STEP_VERSION
from agent.jobs.journal import journalled_charge
from agent.jobs.takeover import Peers
from agent.jobs.worker import Worker
from agent.research.assemble import ended
from agent.schema.result import Result
from agent.store.pruning import prune

EVERY_SECONDS = 60
_ENDED = ["SUCCESS", "ERROR", "CANCELLED", "MAX_RECOVERY_ATTEMPTS_EXCEEDED"]
_ABANDONED_AFTER = timedelta(days=1)
_LOST = "The server was stopped or upgraded, and this run could not be resumed. Ask again."


async def keep_house(worker: Worker, peers: Peers) -> None:
    await worker.services.database.write(partial(prune, keep_days=worker.services.settings.keep_days))
    await _end_lost_runs(worker, {worker.services.settings.node, *peers.gone})
    await _drop_ended_workflows(worker)


async def _end_lost_runs(worker: Worker, nodes_to_clear: Collection[str]) -> None:
    store = worker.services.store
    unfinished = [run for run in await store.unfinished(EVERY_SECONDS) if worker.live(run.id).owner is None]
    if not unfinished or not worker.durable:
        return
    found = await DBOS.list_workflows_async(
        workflow_ids=[run.id for run in unfinished], load_input=False, load_output=False
    )
    workflows = {workflow.workflow_id: workflow for workflow in found}
    for run in unfinished:
        if _is_lost(run, workflows.get(run.id), nodes_to_clear):
            if run.id in workflows:
                await DBOS.cancel_workflow_async(run.id, cancel_children=True)
            await store.end_early(ended(run, "failed", "interrupted", _LOST), await journalled_charge(run.id))


def _is_lost(run: Result, workflow: WorkflowStatus | None, nodes_to_clear: Collection[str]) -> bool:
    if workflow is None or workflow.status in _ENDED or datetime.now(UTC) - run.created_at > _ABANDONED_AFTER:
        return True
    return workflow.executor_id in nodes_to_clear and workflow.app_version not in (None, STEP_VERSION)


async def _drop_ended_workflows(worker: Worker) -> None:
    """Their steps hold a second copy of the evidence, which is of no use once the run has ended."""
    if not worker.durable:
        return
    found = await DBOS.list_workflows_async(
        status=_ENDED, name="research", load_input=False, load_output=False
    )
    settled_before = (time.time() - EVERY_SECONDS) * 1000
    ids = [workflow.workflow_id for workflow in found if (workflow.updated_at or 0) < settled_before]
    for start in range(0, len(ids), 20):
        await DBOS.delete_workflows_async(ids[start : start + 20], delete_children=True)
