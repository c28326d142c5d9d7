"""How a report ends: its status, and a notice that names whatever is unfinished."""

from collections.abc import Sequence

from agent.annotations.text import CheckedText
from agent.research.context import Run
from agent.research.deep import layout
from agent.research.deep.layout import Chapter, Closing, Trouble
from agent.research.finish.absence import nothing_found
from agent.research.finish.answer import Answer
from tools.text.plaintext import escape_markdown

STOPPED = Trouble("cancelled", "The research was stopped.")


def conclusion(
    run: Run, chapters: Sequence[Chapter], closing: Closing, unclosed: Trouble | None, stop_reason: str
) -> Answer:
    """`unclosed` says why there is no summary."""
    is_written = any(each.body for each in chapters)
    troubles = [(each.trouble, each.section.title) for each in chapters if each.trouble]
    if (
        not is_written
        and not unclosed
        and all(why.stop_reason == "search_unavailable" for why, _ in troubles)
    ):
        return nothing_found(run)
    titles: dict[str, list[str]] = {}
    for (_, sentence), title in troubles:
        titles.setdefault(sentence, []).append(f"“{escape_markdown(title)}”")
    notices = [f"Not finished: {', '.join(named)}. {sentence}" for sentence, named in titles.items()]
    if unclosed and is_written:
        notices.append(f"There is no summary. {unclosed.sentence * (unclosed.sentence not in titles)}")
    reasons = [why.stop_reason for why in [*(why for why, _ in troubles), unclosed] if why]
    label = f"**Unfinished report.** {' '.join(notices)}".strip() if reasons else ""
    report = layout.whole_report(run, chapters, closing, label) if is_written else CheckedText(label)
    if unclosed == STOPPED:
        return Answer("cancelled", "cancelled", report)
    if reasons:
        return Answer("partial" if is_written else "failed", reasons[0], report)
    return Answer("answered", stop_reason, report)
