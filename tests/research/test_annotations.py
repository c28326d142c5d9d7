"""A checked text is text plus annotations, and progress is typed."""

from hypothesis import given, settings
from hypothesis import strategies as st

from agent.annotations.edits import Edit
from agent.annotations.text import CheckedText, joined
from agent.research.modes import MODES
from agent.research.steps import DirectJournal
from agent.schema.events import Progress
from agent.schema.request import INPUT_NAMES
from agent.schema.result import Claim
from tests.servers.judge import KEEP
from tests.servers.model import fetch, researcher

LENGTH = "The Karsund Bridge is 1,280 metres long"
INVENTED = "The Karsund Bridge carries 97,500 vehicles a day."


def spans(result):
    return [result.texts[claim.field][claim.start : claim.end] for claim in result.claims]


async def test_claims_are_spans_of_the_text_without_marks(ask, model, fake_web):
    page = f"{fake_web.url}/bridge"
    first, row = f"**{LENGTH}** ([🌉 पुल]({page})).", f"Karsund Bridge | 1994 ([a]({page}))"
    written = f"- {first} {INVENTED}\n\n| Crossing | Opened |\n|-|-|\n| {row} |"
    model.script = [fetch(page), written, KEEP]
    result = await ask()
    assert (result.texts, spans(result)) == ({"report": written}, [first, INVENTED, row])
    assert f"{INVENTED} [" in result.report
    assert len({claim.id for claim in result.claims}) == 3


async def test_spans_survive_what_code_puts_around_a_text(ask, model, fake_web):
    written = f"## Implications\n{INVENTED}\n## Key Findings\n{INVENTED.replace('97', '98')}"
    model.script = [fetch(f"{fake_web.url}/bridge"), "Notes.", written, KEEP]
    result = await ask("Karsund Bridge", mode="topic")
    assert (
        spans(result) == [claim.text for claim in result.claims] == [INVENTED.replace("97", "98"), INVENTED]
    )


async def test_every_ending_has_its_texts(ask):
    result = await ask("zzzz qqqq", mode="quick", provider="none")
    assert result.texts == {"report": result.report, "answer": result.answer}


@settings(derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.text("ab 🌉", min_size=1), st.text("xy\n"), st.text("z")), max_size=6))
def test_claims_keep_their_words_when_the_text_between_them_is_edited(parts):
    pieces, edits, position = [], [], 0
    for words, gap, replacement in parts:
        pieces += [CheckedText(words, (Claim(text=words, verdict="weak", end=len(words)),)), f"-{gap}"]
        edits.append(
            Edit(position + len(words), position := position + len(words) + len(gap) + 1, replacement)
        )
    edited = joined(pieces).edited(edits)
    assert [edited.text[claim.start : claim.end] for claim in edited.claims] == [part[0] for part in parts]


def test_each_mode_takes_the_input_that_a_request_must_give_it():
    assert {name: mode.input.noun for name, mode in MODES.items()} == INPUT_NAMES


async def test_progress_is_typed_and_keeps_its_released_fields(ask, model, fake_web):
    model.always, notes = researcher(fake_web.url), []
    await ask(journal=DirectJournal(notes.append))
    searching = next(note for note in notes if note.activity.kind == "searching").model_dump(mode="json")
    assert searching["activity"]["query"] == "Karsund Bridge length"
    released = {name: searching[name] for name in ("type", "stage", "text", "details", "usage")}
    assert Progress.model_validate(released).text == "Searching: Karsund Bridge length"
