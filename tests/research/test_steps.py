"""A run is replayed only by the version that began it, so a change to its steps must raise that version."""

import hashlib
import json

from agent.jobs.engine import STEP_VERSION
from agent.research.modes import MODES
from agent.research.steps import DirectJournal
from tests.servers.model import researcher

# Add a row for each new version, and never change one that was released.
FINGERPRINTS = {"steps-2": "bf7e30919da6"}
INVENTED = "The Karsund Bridge carries 97,500 vehicles a day. It opened in 1994."


class Recorder(DirectJournal):
    def __init__(self):
        super().__init__()
        self.steps = []

    async def step(self, name, shape, work):
        self.steps.append([name, without_wording(shape.json_schema())])
        return await work()


def without_wording(schema):
    if isinstance(schema, dict):
        return {name: without_wording(value) for name, value in schema.items() if name != "description"}
    return list(map(without_wording, schema)) if isinstance(schema, list) else schema


async def test_step_version_is_raised_with_any_change_to_the_order_or_shape_of_steps(ask, model, fake_web):
    model.always, journal = researcher(fake_web.url, INVENTED), Recorder()
    for mode in MODES.values():
        await ask(mode=mode.name, text=INVENTED * mode.input.is_text, journal=journal)
    fingerprint = hashlib.sha256(json.dumps(journal.steps, sort_keys=True).encode()).hexdigest()[:12]
    assert FINGERPRINTS.get(STEP_VERSION) == fingerprint, (
        f"Raise STEP_VERSION, and record it here as {fingerprint}."
    )
