"""The modes, a file for each, in the order in which they are offered. Private."""

from collections.abc import Mapping

from agent.research.budget import Limits
from agent.research.mode import Mode
from agent.research.modes import article, ask, check, deep, quick, topic, write
from agent.schema.job import Job
from agent.schema.result import ModeName
from agent.settings import Settings

__all__: list[str] = []

MODES: Mapping[ModeName, Mode] = {
    module.MODE.name: module.MODE for module in (ask, quick, topic, deep, article, write, check)
}


def limits_for(job: Job, settings: Settings, *, local_model: bool) -> Limits:
    return MODES[job.request.mode].limits_for(job, settings, local_model=local_model)
