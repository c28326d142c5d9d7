"""What a section's writer is told: its own task, the other sections, and any text that it already has."""

from collections.abc import Sequence

import prompts
from agent.research.context import Run
from agent.research.deep.earlier import earlier_section, revision_note
from agent.research.deep.layout import Chapter
from agent.research.untrusted import fence

# Models count sentences far better than words.
_WORDS_A_SENTENCE = 20


def brief_for(
    run: Run, chapters: Sequence[Chapter], chapter: Chapter, questions: Sequence[str], words: int
) -> str:
    title = chapter.section.title
    outline = "\n".join(
        f"{each.number}. {each.section.title}" + "".join(f" | {q}" for q in each.section.questions)
        for each in chapters
        if each is not chapter
    )
    parts = revision_note(run, chapters)
    if outline:
        parts.append(prompts.render("deep_notes.others", outline=outline))
    if chapter.body:
        parts.append(prompts.render("deep_notes.extend", written=fence(chapter.body.marked)))
    elif revision_note(run, chapters) and (earlier := earlier_section(run, title)):
        parts.append(prompts.render("deep_notes.redo", written=fence(earlier.body.marked)))
    asked = "".join(f"\n- {question}" for question in questions)
    length = {"words": words, "sentences": round(words / _WORDS_A_SENTENCE)}
    parts.append(prompts.render("deep_notes.yours", title=title, questions=asked, **length))
    return "\n\n".join(parts)
