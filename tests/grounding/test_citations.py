from datetime import date

import pytest

from agent.grounding.cases import Setting
from agent.grounding.check import doubtful_snippets, examine
from agent.schema.evidence import Evidence
from agent.schema.result import FLAGGED

A, B = "https://a.example/", "https://b.example/"
ARTICLE = (
    "Acme opened a plant in Leeds last spring. The plant employs 400 people on three shifts. "
    "Local leaders welcomed the jobs after years of decline."
)


def verdicts(checked):
    return [claim.verdict for claim in checked.claims]


def test_figure_from_another_page_is_not_credited_to_the_cited_one(check, page):
    pages = page("a", "Acme has 40 staff."), page("b", "Acme has 400 staff.")
    assert check(f"Acme has 400 staff. {A}", *pages).marked.endswith(
        "[CONTRADICTED: the source says 40, not 400; b.example does say it]"
    )


def test_uncited_claim_shows_the_source_that_differs(check, page):
    checked = check("Acme has 400 staff.", page("a", "Acme has 40 staff."), page("b", "Acme has 400 staff."))
    assert (
        checked.marked == f"Acme has 400 staff ([b.example]({B})). [SOURCES DIFFER: [a.example]({A}) says 40]"
    )


def test_figure_about_something_else_is_not_credited(check, page):
    pages = page("a", "Acme makes pumps."), page("b", "Globex has 400 staff.")
    assert verdicts(check(f"Acme employs 400 staff. {A}", *pages)) == ["unsupported"]
    assert verdicts(check("Acme employs 400 staff.", *pages)) == ["weak"]


@pytest.mark.parametrize("draft", [True, False])
@pytest.mark.parametrize(
    ("note", "references"),
    [
        (" [2]", "[1] {} - Guide\n[2] {} - Survey"),
        ("[2]", "## References\n\n1. Guide. {}\n2. [Survey]({})"),
        ("[^2]", "[^1]: Guide, {}\n[^2]: Survey, {}"),
        ("²", "Sources:\n\n1) {}\n2) {}"),
    ],
)
def test_numbered_citations_are_followed(check, page, draft, note, references):
    pages = page("a", "The pier is 412 metres long."), page("b", "The pier is 398 metres long.")
    (claim,) = check(
        f"The pier is 412 metres long.{note}\n\n{references.format(A, B)}",
        *pages,
        draft=draft,
        own_urls=[A, B],
    ).claims
    assert (claim.verdict, claim.source_url) == ("contradicted", B)
    assert "a.example does say it" in claim.reason


def test_wrong_page_number_is_corrected_but_in_a_draft_only_noted(check, page):
    report = page("doc://r.pdf", "Contents.\n\nAcme has 40 staff.", page_starts=(0, 11))
    text = "Acme has 40 staff ([Report, p. 11](doc://r.pdf))."
    assert check(text, report).text == text.replace("11", "2")
    draft = check(text, report, draft=True)
    assert draft.text == text and "The passage is on p. 2, not on the page cited." in draft.claims[0].notes


def test_draft_may_stand_word_for_word_in_the_users_own_file(check, page):
    file = page("doc://report.txt", f"{'The weather was mild. ' * 2000}\n\n{ARTICLE}")
    assert verdicts(check(ARTICLE, file, draft=True)) == ["supported"] * 3


def test_other_things_and_other_years_are_no_disagreement(check, page):
    pages = (
        page("a", "Acme has 400 staff."),
        page("b", "Globex has 40 staff."),
        page("c", "In 1990 Acme had 9 staff."),
    )
    assert check("Acme has 400 staff.", *pages).claims[0].disagreements == []


def test_fluent_report_without_evidence_is_flagged_and_loses_its_links(check):
    checked = check(f"Acme has 400 staff ([Reuters]({A})).")
    assert checked.marked.startswith("Acme has 400 staff. [UNVERIFIED: ")
    assert checked.sources == ()


def test_no_other_models_score_is_credited_to_one_that_does_not_exist(check, page):
    board = page("a", "| Model | Score |\n|---|---|\n| Zephyr-Q8 | 88.1 |\n| Orca-2 | 71.0 |")
    assert verdicts(check(f"Zephyr-Q9 has a score of 88.1. {A}", board))[0] in FLAGGED


def test_sound_analytical_report_comes_through_untouched(check, page):
    report = (
        f"# Pumps\n\nAccording to Reuters on 5 February 2026, Acme earned $20 million ([a]({A})), "
        f"while Globex earned $10 million ([b]({B})). "
        f"Acme earned twice as much as Globex ([a]({A}), [b]({B})).\n\n"
        "Overall, scale seems to matter in this trade. Smaller makers may struggle."
    )
    first = page("a", "Acme earned $20 million.", publisher="Reuters", published=date(2026, 2, 5))
    checked = check(report, first, page("b", "Globex earned $10 million."))
    assert verdicts(checked) == ["weak"] * 4
    assert checked.marked == report


def test_near_miss_link_is_replaced_by_the_page_that_was_read(check, page):
    checked = check(
        f"Acme has 40 staff ([report]({A}report-2026)).", page(f"{A}report-2025", "Acme has 40 staff.")
    )
    assert checked.marked == f"Acme has 40 staff ([a.example]({A}report-2025))."


def test_footnote_number_becomes_the_backing_link(check, page):
    checked = check(
        "Acme has 40 staff [3].", page("b", "Globex sells valves."), page("a", "Acme has 40 staff.")
    )
    assert checked.marked == f"Acme has 40 staff ([a.example]({A}))."
    assert checked.sources == (A,)


def test_question_and_failed_fetch_are_not_evidence(check, page):
    options = {"question": "Does Acme have 777 staff?", "failures": {B: "No page says Acme has 777 staff."}}
    assert verdicts(check(f"Acme has 777 staff. {B}", page("a", "Acme makes pumps."), **options)) == [
        "unsupported"
    ]


def test_link_at_the_end_covers_its_paragraph(check, page):
    report = f"Acme has 40 staff. Acme makes pumps. [a]({A})"
    checked = check(
        report, page("b", "Acme has 40 staff."), page("a", "Acme makes pumps. Acme has 40 staff.")
    )
    assert [claim.source_url for claim in checked.claims] == [A, A]
    assert checked.marked == report


def test_reprints_count_as_one_source(check, page):
    other = page("c", "Council minutes. The plant employs 400 people on three shifts.")
    checked = check(
        "The plant employs 400 people on three shifts.",
        page("a", ARTICLE),
        page("b", f"{ARTICLE} (Wire)"),
        other,
    )
    assert checked.claims[0].independent_sources == 2


def test_snippets_behind_doubtful_claims_are_listed_flagged_first(page):
    snippets = Evidence(documents=[page(name, "Acme makes pumps.", is_snippet=True) for name in "abc"])
    text = (
        f"Acme treats suppliers well. {A}\n\nAcme has 40 staff. {B}\n\nAcme makes pumps. https://c.example/"
    )
    assert doubtful_snippets(examine(text, snippets, Setting(date(2026, 1, 1)))) == [B, A]


def test_passage_in_a_pdf_has_its_page(check, page):
    checked = check(
        "Acme has 40 staff.",
        page("doc://annual report.pdf", "Contents.\n\nAcme has 40 staff.", page_starts=(0, 11)),
    )
    assert checked.claims[0].page == 2
    assert checked.marked == "Acme has 40 staff ([annual report.pdf](doc://annual%20report.pdf))."


def test_draft_and_its_reprints_are_not_support(check, page):
    copies = (
        page("a", ARTICLE),
        page("b", f"Wire report. {ARTICLE}"),
        page("a", "The plant employs 400 people", is_snippet=True),
    )
    checked = check(ARTICLE, *copies, draft=True)
    assert "supported" not in verdicts(checked)
    assert checked.sources == ()


def test_draft_may_follow_the_page_that_it_cites(check, page):
    checked = check(f"{ARTICLE.replace('400', '900')} {A}", page("a", ARTICLE), draft=True)
    assert verdicts(checked) == ["supported", "contradicted", "supported"]


def test_draft_keeps_its_layout_and_its_unread_link(check, page):
    draft = f"Title\n=====\n\n*  Acme has 40 staff.[1]\n*  Globex has 9 plants <{B}>\n\n[1]: {A}\n"
    checked = check(draft, page("a", "Acme has 40 staff."), draft=True, failures={B: "It answered 403."})
    assert checked.marked == draft
    assert verdicts(checked) == ["supported", "unchecked"]
    assert "403" in checked.claims[1].reason


def test_users_own_link_stays_though_never_read(check):
    assert B in check(f"The figures are at {B}", own_urls=[B]).marked
