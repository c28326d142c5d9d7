"""The running server, for handlers that Chainlit and FastAPI call without arguments of ours."""

from dataclasses import dataclass, field

from agent.jobs.service import Runs
from agent.settings import Settings


@dataclass
class Server:
    settings: Settings
    # It can be reached from other machines, so visitor limits apply.
    public: bool
    # Set at start-up, before any request is served.
    runs: Runs = field(init=False)
