"""Planning a report by itself, which is admitted and charged like a run."""

import asyncio
from contextlib import suppress
from dataclasses import replace
from functools import partial

from agent.jobs.admission import Caller, Refused, refusal, stopping, ticket_for
from agent.jobs.service import Runs
from agent.llm.messages import ModelFailure
from agent.research.context import Run
from agent.research.deep.planning import NEEDS_A_MODEL, Proposal, propose
from agent.research.pipeline import planning_run
from agent.schema.job import Job
from agent.schema.outline import Plan
from agent.settings import ConfigError
from agent.store import limits
from agent.store.database import StorageError

# Of the report's own limits.
_TIME_SHARE, _COST_SHARE = 1 / 6, 1 / 10
_LEAST_SECONDS, _LEAST_USD = 60.0, 0.05


async def plan(runs: Runs, job: Job, caller: Caller) -> Plan:
    """Raises Refused."""
    if runs.stopping.is_set():
        raise stopping()
    try:
        run = await planning_run(job.model_copy(update={"owner": caller.owner}), runs.services)
    except ConfigError as error:
        raise Refused(400, str(error)) from None
    if run.endpoint is None:
        raise Refused(400, NEEDS_A_MODEL)
    whole = run.budget.limits
    run.budget.limits = replace(
        whole,
        seconds=min(whole.seconds, max(_LEAST_SECONDS, whole.seconds * _TIME_SHARE)),
        cost_usd=min(whole.cost_usd, max(_LEAST_USD, whole.cost_usd * _COST_SHARE)),
    )
    proposal = await (_admitted(runs, run, caller) if runs.public else propose(run))
    if isinstance(proposal, ModelFailure):
        raise Refused(502, proposal.message)
    price = run.endpoint.price
    return Plan(
        outline=[section.title for section in proposal.sections],
        sections=proposal.sections,
        questions=proposal.questions,
        max_cost_usd=None if price is None else whole.cost_usd if price.worst_case(1, 1) else 0.0,
        warnings=run.warnings,
        usage=run.budget.usage.model_copy(update={"seconds": round(run.effects.live_elapsed(), 2)}),
    )


async def _admitted(runs: Runs, run: Run, caller: Caller) -> Proposal | ModelFailure:
    job, budget, database = run.job, run.budget, runs.services.database
    ticket = ticket_for(job, caller, run.settings, run.endpoint, public=True)
    ticket = replace(ticket, worst_case_usd=min(ticket.worst_case_usd, budget.limits.cost_usd))
    admission, granted = await database.write(
        lambda db: (limits.reserve(db, job.id, ticket), limits.granted_usd(db, job.id))
    )
    if admission != "admitted":
        raise refusal(admission, ticket)
    budget.limits = replace(budget.limits, cost_usd=granted)
    try:
        return await propose(run)
    finally:
        # Also after a hang-up. If it cannot be written, the whole reservation stands.
        with suppress(StorageError):
            await asyncio.shield(
                database.write(partial(limits.charge_for, work_id=job.id, charge=budget.charge))
            )
