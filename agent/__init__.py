"""Groundwire: web research in which code checks every claim against the text that was retrieved.

The names in `__all__` are the whole Python interface. Every submodule is private and may change.
"""

from agent.schema.request import Request
from agent.schema.result import Claim, Result
from agent.settings import ConfigError

__all__ = ["Claim", "ConfigError", "Request", "Result", "run_research"]


async def run_research(request: Request) -> Result:
    """Research a request with the settings of the environment, and keep the run in the history."""
    # Imported here so that `groundwire --help` stays quick.
    from agent.research.pipeline import research
    from agent.research.services import open_services
    from agent.schema.job import Job
    from agent.settings import load_settings

    async with open_services(load_settings()) as services:
        return (await research(Job(request=request, may_raise_limits=True), services)).result
