"""One span of a checked text, replaced and examined where it stands. These run in a worker process."""

from dataclasses import dataclass, replace

from agent.annotations.clean import without_added_links
from agent.annotations.edits import Edit, apply
from agent.annotations.fields import text_of
from agent.annotations.text import joined
from agent.grounding.cases import OUT_OF_TIME, Case, Examination, Setting, Signals
from agent.grounding.check import cleaner, with_statements
from agent.grounding.claims.statement import Statement
from agent.grounding.claims.statements import statements
from agent.grounding.patches import edit_for
from agent.grounding.sources.copies import copies_of
from agent.jobs.admission import Refused
from agent.research.modes import MODES
from agent.schema.evidence import ORIGINAL_URL, Evidence
from agent.schema.result import Claim, Result
from tools.text.links import web_links

# The other claims keep their verdicts, so they are neither examined nor judged.
_LEFT_ALONE = Signals(unread=OUT_OF_TIME)


@dataclass(frozen=True)
class Spot:
    """A span of a text. The text has none of the checker's links, which would pass for the writer's."""

    text: str
    start: int
    end: int
    setting: Setting
    # What stood there when it was found.
    statement: Statement
    # Pages that copy the draft are found by its first wording. Corrected, it is closer to its real sources.
    first_draft: str

    @property
    def words(self) -> str:
        return self.text[self.start : self.end]

    def holds(self, statement: Statement) -> bool:
        return statement.start < self.end and statement.end > self.start


def spot_of(result: Result, claim: Claim, original: Result) -> Spot:
    is_article = claim.field == "hindi_article"
    # An article's first line is its headline.
    checked = joined(["# " * is_article, without_added_links(text_of(result, claim.field))])
    own = next(each for each in checked.claims if each.id == claim.id)
    found = [each for each in statements(checked.text) if each.start < own.end and each.end > own.start]
    if len(found) != 1:
        raise Refused(422, "That claim is not one sentence of the text, so it cannot be checked on its own.")
    setting = Setting(
        (result.cached_at or result.created_at).date(),
        result.question,
        MODES[result.mode].input.is_under_check,
        web_links(checked.text),
        [ORIGINAL_URL, *result.sources] if is_article else (),
    )
    statement = replace(found[0], start=own.start, end=own.end)
    first = without_added_links(text_of(original, "report")).text if setting.is_draft else ""
    return Spot(checked.text, own.start, own.end, setting, statement, first)


def reworded(spot: Spot, written: str, evidence: Evidence) -> Spot:
    setting = replace(spot.setting, own_urls=[*spot.setting.own_urls, *web_links(written)])
    edit = edit_for(
        Examination(spot.text, setting, evidence, (Case(spot.statement, _LEFT_ALONE),)), 0, written
    )
    if edit is None:
        cells = len(spot.statement.cells)
        advice = f"Keep the row's {cells} cells, with | between them" if cells else "Write other words"
        raise Refused(
            422, f"That changes nothing, or does not fit there. {advice}, and link only to the web."
        )
    text = apply(spot.text, [Edit(spot.start, spot.end, edit.text)])
    new = replace(spot, text=text, end=spot.start + len(edit.text), setting=setting)
    if _beside(new) != _beside(spot):
        raise Refused(
            422, "Those words run into the sentence beside them. Write a whole sentence, with its full stop."
        )
    clean = cleaner(evidence, setting)
    if clean(spot.text) == spot.text and clean(text) != text:
        raise Refused(
            422, "With the text beside them, those words would make a link or an image. Reword them."
        )
    return new


def examined(spot: Spot, evidence: Evidence) -> tuple[Examination, list[int]]:
    """The whole text, with the numbers of the only cases that were examined: those in the span."""
    found, setting = statements(spot.text), spot.setting
    copies = (
        copies_of(statements(spot.first_draft), evidence.documents, setting.own_urls)
        if setting.is_draft
        else ()
    )
    known = {number: Case(each, _LEFT_ALONE) for number, each in enumerate(found) if not spot.holds(each)}
    examination = Examination(spot.text, setting, evidence, excluded=frozenset(copies))
    return with_statements(examination, found, known), sorted(set(range(len(found))) - set(known))


def _beside(spot: Spot) -> list[str]:
    return [each.text for each in statements(spot.text) if not spot.holds(each)]
