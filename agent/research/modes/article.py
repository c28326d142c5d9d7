"""Mode article: findings that fill an article's gaps."""

from agent.research.budget import Limits
from agent.research.finish.written import research_and_finish
from agent.research.mode import ARTICLE, Mode

MOON_STORY = (
    "India lands near the Moon's south pole\n\n"
    "Chandrayaan-3 touched down on 23 August 2023. Its rover studied the soil around the landing site."
)

MODE = Mode(
    name="article",
    label="Research an article",
    about="Paste, link or attach an article to fill its gaps",
    icon="newspaper",
    starters={"Fill the gaps in a Moon story": MOON_STORY},
    input=ARTICLE,
    limits=Limits(turns=12, tool_calls=40, tokens=300_000, cost_usd=0.50, seconds=600),
    prompt="article",
    work=research_and_finish,
)
