import hashlib
import json
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from agent.annotations.fields import as_fields
from agent.export import bundle
from agent.export.bundle import BundleError, is_bundle, verify_bundle
from agent.export.formats import export
from agent.grounding.annotate import annotate
from agent.grounding.cases import Setting
from agent.grounding.check import examine
from agent.schema.evidence import Evidence
from agent.schema.result import DocumentInfo
from tests.export.samples import MADE, PORT, claim, page, result

STAFF = "The port of Harwich employs 400 staff."
SOURCE = page(PORT, f"{STAFF} The port handled 52,000 containers in 2025. Its café is closed.")
EVIDENCE = Evidence(documents=[SOURCE])
REPORT = f"{STAFF} {PORT}\n\nThe port handled 99,000 containers in 2025. {PORT}"


def checked(text=REPORT, **options):
    return annotate(examine(text, EVIDENCE, Setting(MADE.date(), **options)))


@cache
def untouched():
    text = checked()
    listed = DocumentInfo(url=PORT, state="cited", sha256=SOURCE.sha256)
    return export(result(text.marked, text.claims, sources=[PORT], documents=[listed]), EVIDENCE, "json")


def rehashed(content):
    """What a careful editor would do, following the documented format."""
    for part in ("result", "evidence"):
        canonical = json.dumps(content[part], sort_keys=True, separators=(",", ":"))
        content["hashes"][part] = hashlib.sha256(canonical.encode()).hexdigest()
    texts = [document["text"] for document in content["evidence"]["documents"]]
    content["hashes"]["documents"] = [hashlib.sha256(text.encode()).hexdigest() for text in texts]
    return json.dumps(content).encode()


def replaced(part, key, old, new):
    assert old in part[key]
    part[key] = part[key].replace(old, new)


def edit_report(content):
    replaced(content["result"], "report", "400", "900")


def edit_report_and_claim(content):
    edit_report(content)
    replaced(content["result"]["claims"][0], "text", "400", "900")


def edit_passage(content):
    replaced(content["result"]["claims"][0], "passage", "400", "900")


def edit_source(content):
    replaced(content["evidence"]["documents"][0], "text", "closed", "open")


def edit_link(content):
    replaced(content["result"], "report", PORT, "https://elsewhere.example/report")


def remove_source(content):
    content["evidence"]["documents"].clear()


def add_sentence(content):
    content["result"]["report"] += "\n\nThe port was fined for dumping waste."


def remove_claims(content):
    content["result"].update(claims=[], flagged_claims=[])


def remove_flag(content):
    content["result"]["report"] = REPORT


def pass_flagged_claim(content):
    content["result"].update(report=REPORT, flagged_claims=[])
    content["result"]["claims"][1].update(verdict="supported", source_url=PORT, passage=STAFF)


EDITS = [
    *(edit_report, edit_report_and_claim, edit_passage, edit_source, edit_link),
    *(remove_source, add_sentence, remove_claims, remove_flag, pass_flagged_claim),
]


def test_untouched_bundle_is_intact_and_its_claims_are_rechecked():
    check = verify_bundle(untouched())
    assert (check.intact, check.problems, check.notes) == (True, [], [])
    assert [one.verdict == "supported" for one in check.claims] == [True, False]


def test_hashes_are_as_documented():
    assert json.loads(rehashed(json.loads(untouched()))) == json.loads(untouched())


def other_results():
    text, long = checked(f"{STAFF} {PORT}"), checked()
    draft = checked(
        f"{REPORT}\n\nIt has 7 piers. https://own.example/a",
        is_draft=True,
        own_urls=["https://own.example/a"],
    )
    article = checked(f"बंदरगाह की रिपोर्ट\n\nHarwich बंदरगाह में ४०० कर्मचारी हैं। {PORT}")
    topic = f"# Port: Research Report\n\n## Key Findings\n\n{text.marked}\n\n## Sources & Further Reading"
    both = [*text.claims, *long.claims]
    yield result(text.marked, both, mode="quick", answer=text.marked, research_report=long.marked)
    yield result(f"{topic}\n\n- [Report 77]({PORT})\n\nWritten on 1 March 2026.", text.claims, mode="topic")
    yield result(text.marked, [*text.claims, *article.claims], mode="write", hindi_article=article.marked)
    yield result(draft.marked, draft.claims, mode="check", provider="none", model=None)
    yield result(f"**Cut off.** It reached 800 tokens.\n\n{text.marked}", text.claims, status="partial")
    yield extracts()
    for status in ("queued", "not_found", "search_unavailable", "failed", "cancelled"):
        yield result("Nothing came of 3 searches.", status=status)


def extracts(quotation=STAFF):
    report = f"**Extracts.** No model wrote these 2 lines.\n\n> {quotation} ([Port]({PORT}))"
    return result(report, [claim(quotation, STAFF)], provider="none", model=None)


def test_untouched_bundle_of_any_mode_or_status_is_intact():
    for made in other_results():
        assert verify_bundle(export(made, EVIDENCE, "json")).problems == [], made.report


@pytest.mark.parametrize(
    "made",
    [
        extracts(STAFF.replace("400", "900")),
        extracts().model_copy(update={"report": f"{extracts().report}\n\n> It is closing."}),
    ],
)
def test_edited_or_added_extract_is_noticed(made):
    assert not verify_bundle(export(made, EVIDENCE, "json")).intact


@pytest.mark.parametrize("edit", EDITS)
def test_edit_is_noticed_with_or_without_new_hashes(edit):
    content = json.loads(untouched())
    edit(content)
    assert any("hash" in problem for problem in verify_bundle(json.dumps(content).encode()).problems)
    check = verify_bundle(rehashed(content))
    assert not check.intact
    assert not any("hash" in problem for problem in check.problems)


def test_judge_may_have_lowered_a_verdict():
    doubted = (
        checked(f"{STAFF} {PORT}")
        .claims[0]
        .model_copy(update={"verdict": "unsupported", "reason": "the judge found no support"})
    )
    made = result(f"{STAFF} {PORT} [UNVERIFIED: the judge found no support]", [doubted])
    assert verify_bundle(export(made, EVIDENCE, "json")).problems == []


def test_stricter_rules_of_a_later_release_give_notes_and_not_problems():
    content = json.loads(untouched()) | {"rules": "an earlier release"}
    pass_flagged_claim(content)
    check = verify_bundle(rehashed(content))
    assert check.intact
    assert "99,000" in check.notes[-1]
    edit_passage(content)
    assert not verify_bundle(rehashed(content)).intact


@pytest.mark.parametrize("field", ["created_at", "cached_at"])
def test_rules_run_as_of_the_day_the_result_was_made(monkeypatch, field):
    days = []
    monkeypatch.setattr(
        "agent.export.audit.examine", lambda *given: days.append(given[2].today) or examine(*given)
    )
    verify_bundle(export(result(REPORT, **{field: datetime(2019, 5, 4, tzinfo=UTC)}), EVIDENCE, "json"))
    assert [day.isoformat() for day in days] == ["2019-05-04"]


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: json.dumps(json.loads(text), sort_keys=True).encode(),
        lambda text: json.dumps(json.loads(text, parse_int=float) | {"version": 1}, indent="\t").encode(),
    ],
)
def test_saving_again_is_not_an_edit(save):
    saved = save(untouched().decode())
    assert is_bundle(saved)
    assert verify_bundle(saved).intact


def test_claim_rows_are_not_taken_for_a_bundle_but_half_a_bundle_is():
    row = json.dumps({"id": 1, "claim": "x", "evidence": [untouched().decode()]})
    assert not is_bundle(f"{row}\n{row}\n".encode())
    assert is_bundle(untouched()[:500])


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[:500], "not valid JSON at line"),
        (lambda data: b"\xff" + data, "cannot be read"),
        (lambda data: b"[" * 100_000, "cannot be read"),
        (lambda data: b"[]", "not a Groundwire bundle"),
        (lambda data: data.replace(b'"version": 1', b'"version": 2'), "Upgrade"),
        (lambda data: data.replace(b'"version": 1', b'"version": "1"'), "no valid format version"),
        (lambda data: data.replace(b'"answered"', b'"great"'), "malformed at result.status"),
        (lambda data: data.replace(b"closed", rb"\ud800"), "malformed"),
        (lambda data: data.replace(b'"report":', b'"report": "Other", "report":'), "twice"),
    ],
)
def test_unreadable_file_gets_a_plain_message(damage, message):
    with pytest.raises(BundleError, match=message):
        verify_bundle(damage(untouched()))


def test_oversized_file_is_refused(monkeypatch):
    monkeypatch.setattr(bundle, "MAX_BYTES", 100)
    with pytest.raises(BundleError, match="larger than"):
        verify_bundle(untouched())


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.data())
def test_any_changed_value_is_noticed_or_refused(data):
    content = json.loads(untouched())
    parts = [content["result"], content["result"]["claims"][0], content["evidence"]["documents"][0]]
    part = data.draw(st.sampled_from(parts))
    part[data.draw(st.sampled_from(sorted(part)))] = data.draw(
        st.sampled_from(["\x00[", -7, [7], {"a": 1e999}])
    )
    try:
        intact = verify_bundle(json.dumps(content).encode()).intact
    except BundleError:
        intact = False
    assert not intact


def test_bundle_whose_texts_and_marks_disagree_is_noticed():
    made = result(**as_fields({"report": checked()}, with_answer=False))
    content = json.loads(export(made, EVIDENCE, "json"))
    assert verify_bundle(rehashed(content)).intact
    replaced(content["result"], "report", "400", "900")
    assert not verify_bundle(rehashed(content)).intact


def test_judge_cannot_be_credited_with_a_figure_that_no_source_has():
    text = checked()
    passed = text.claims[1].model_copy(update={"verdict": "supported", "checked_by": "model"})
    made = result(**as_fields({"report": replace(text, claims=(text.claims[0], passed))}, with_answer=False))
    assert "fails the rules" in verify_bundle(export(made, EVIDENCE, "json")).problems[0]
