"""Mode write: an article's findings, woven with it into a new one."""

import re
from dataclasses import replace
from functools import partial

from agent.annotations.edits import Edit
from agent.annotations.text import CheckedText
from agent.research.context import Run
from agent.research.finish.answer import Answer
from agent.research.finish.live.text import Layout, LiveText
from agent.research.finish.passes import finishing_pass
from agent.research.finish.tags import Tagged
from agent.research.finish.written import research_and_finish
from agent.research.modes import article
from agent.schema.activities import Writing
from agent.schema.evidence import ORIGINAL_URL
from tools.text.languages import language_name

_ORIGINAL = rf"\[[^\[\]]*\]\({ORIGINAL_URL}\)"
_ORIGINAL_CITED = re.compile(rf" ?\({_ORIGINAL}\)|(?<=\)), {_ORIGINAL}|(?<=\(){_ORIGINAL}, ")


async def _finish(run: Run, tagged: Tagged, findings: LiveText) -> Answer:
    answer = Answer.of(await findings.checked(tagged.text))
    language = language_name(run.request.language or "hi")
    await run.tell(Writing(what=f"the article in {language}"))
    layout = Layout(
        field=lambda _: "hindi_article",
        before_check=_with_heading,
        after_check=_as_published,
        likely_urls=[ORIGINAL_URL, *answer.sources],
    )
    live = LiveText(run, layout)
    written = await finishing_pass(run, answer.report.marked, live, language=language)
    if not written.text:
        answer.mark_partial(written.stop_reason, "Findings only, with no article", written.why_unfinished)
        return answer
    answer.article = _as_published(await live.checked(_with_heading(written.text)))
    if written.cut_off:
        answer.mark_partial(
            "cut_off", "The article is cut off", "The model ran out of room. Try a shorter original."
        )
    return answer


def _with_heading(text: str) -> str:
    """As a heading, the headline is checked like any sentence but is given no citation."""
    headline, _, body = text.partition("\n")
    return f"# {headline.strip('#* ')}\n\n{body.strip()}".strip()


def _as_published(checked: CheckedText) -> CheckedText:
    return without_original(checked[2 * checked.text.startswith("# ") :].stripped())


def without_original(checked: CheckedText) -> CheckedText:
    """A new article replaces the original, so it does not cite it."""
    return checked.edited(Edit(*found.span(), "") for found in _ORIGINAL_CITED.finditer(checked.text))


MODE = replace(
    article.MODE,
    name="write",
    label="Write an article",
    about="The same research, woven into a new Hindi article",
    icon="pen-line",
    starters={"Retell a Moon story in Hindi": article.MOON_STORY},
    work=partial(research_and_finish, finish=_finish),
    finishing_pass="pass_article",
    translates=True,
)
