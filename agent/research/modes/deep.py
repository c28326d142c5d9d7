"""Mode deep: a long report, whose sections are researched side by side."""

from agent.research.budget import Limits
from agent.research.deep.report import write_report
from agent.research.mode import QUESTION, Mode

MODE = Mode(
    name="deep",
    label="Deep report",
    about="Approve a plan, and get a long report with every claim checked",
    icon="library",
    starters={
        "Small nuclear reactors": "Can small modular reactors compete on cost, and who is building them?"
    },
    input=QUESTION,
    # The turns are for each section.
    limits=Limits(turns=8, tool_calls=150, tokens=1_500_000, cost_usd=2.00, seconds=900),
    prompt="deep_section",
    work=write_report,
    is_framed=True,
    has_sections=True,
)
