"""Mode quick: a short answer, distilled from a full report where the question needs one."""

from functools import partial

from agent.research.budget import Limits
from agent.research.context import Run
from agent.research.finish.answer import Answer
from agent.research.finish.live.text import Layout, LiveText
from agent.research.finish.passes import finishing_pass
from agent.research.finish.tags import Tagged
from agent.research.finish.written import research_and_finish
from agent.research.mode import QUESTION, Mode
from agent.schema.activities import Writing
from agent.schema.result import Category, TextField

_SIMPLE_ANSWER_CHARS = 600


def _category(tagged: Tagged) -> Category:
    return tagged.category or ("simple" if len(tagged.text) <= _SIMPLE_ANSWER_CHARS else "complex")


def _field(tagged: Tagged) -> TextField:
    return "research_report" if _category(tagged) == "complex" else "report"


async def _finish(run: Run, tagged: Tagged, live: LiveText) -> Answer:
    category, full = _category(tagged), await live.checked(tagged.text)
    answer = Answer.of(full, category=category)
    if category != "complex":
        return answer
    answer.research_report = full
    await run.tell(Writing(what="a short answer from the report"))
    short = LiveText(run, Layout(likely_urls=full.sources))
    distilled = await finishing_pass(run, full.marked, short)
    if distilled.text and not distilled.cut_off:
        answer.report = await short.checked(distilled.text)
    else:
        answer.mark_partial(distilled.stop_reason, "The full report, not shortened", distilled.why_unfinished)
    return answer


MODE = Mode(
    name="quick",
    label="Quick answer",
    about="A short answer to a short question",
    icon="zap",
    starters={
        "India's repo rate": "What is the Reserve Bank of India's repo rate now?",
        "गंगा कितनी लंबी है?": "गंगा नदी कितनी लंबी है?",
    },
    input=QUESTION,
    limits=Limits(turns=8, tool_calls=16, tokens=100_000, cost_usd=0.25, seconds=120),
    prompt="quick",
    work=partial(research_and_finish, finish=_finish, layout=Layout(field=_field)),
    finishing_pass="pass_distil",
    has_short_answer=True,
)
