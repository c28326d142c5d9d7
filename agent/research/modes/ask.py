"""Mode ask: a full write-up, with a source beside each claim."""

from agent.research.budget import Limits
from agent.research.finish.written import research_and_finish
from agent.research.mode import QUESTION, Mode

MODE = Mode(
    name="ask",
    label="Ask a question",
    about="A full write-up, with a source beside each claim",
    icon="search",
    starters={
        "Heat pumps in the cold": "How well do heat pumps work in very cold weather, and at what cost?",
        "UPI and Pix compared": "How do India's UPI and Brazil's Pix compare in volume and fees?",
    },
    input=QUESTION,
    limits=Limits(turns=8, tool_calls=24, tokens=200_000, cost_usd=0.50, seconds=300),
    prompt="ask",
    work=research_and_finish,
)
