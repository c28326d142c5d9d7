import re
from datetime import UTC, datetime

import pytest

from agent.export.bundle import verify_bundle, write_bundle
from agent.llm.providers import PROVIDERS
from agent.schema.job import Exchange
from tests.servers.judge import KEEP
from tests.servers.model import fetch, refusal, search
from tests.servers.web import Page
from tools.types import Document

LENGTH = "The Karsund Bridge is 1,280 metres long."
COST = "Building the Karsund Bridge cost 25 million euros."
ARTICLE = (
    "Commuters on the Karsund Bridge faced long queues this week, as crews closed 3 lanes for resurfacing. "
    "The road authority said the work may last until spring, and asked drivers to take the ferry instead."
)
HINDI = "Karsund Bridge पर लंबी कतारें\n\nKarsund Bridge को बनाने में २.५ करोड़ यूरो लगे। मरम्मत के लिए 3 लेन बंद हैं।"
SECTIONS = [
    "Executive Summary",
    "Key Findings",
    "Current Trends",
    "Implications",
    "Sources & Further Reading",
]


@pytest.fixture(autouse=True)
def every_result_makes_an_intact_bundle(ask):
    yield
    assert verify_bundle(write_bundle(ask.record.result, ask.record.evidence)).problems == []


def verdicts(result):
    return [claim.verdict for claim in result.claims]


async def test_simple_fact_is_judged_too(ask, model, fake_web):
    model.script = [search("Karsund Bridge"), fetch(f"{fake_web.url}/bridge"), f"**SIMPLE_ANSWER**\n{LENGTH}"]
    result = await ask(mode="quick")
    assert (result.category, result.research_report, result.usage.model_calls) == ("simple", None, 4)
    assert result.answer == result.report
    assert result.answer.startswith("The Karsund Bridge")


async def test_ambiguous_term_is_answered_with_the_context_in_view(ask, model):
    model.script = [search("Karsund Bridge"), f"AMBIGUOUS_ANSWER: {LENGTH}"]
    result = await ask("Karsund", mode="quick", context="a story about roads")
    assert result.category == "ambiguous"
    assert "a story about roads" in model.prompt(0)


async def test_distilled_answer_is_checked_against_the_evidence_not_the_report(ask, model, fake_web):
    invented = "The Karsund Bridge carries 97,500 vehicles a day."
    report = f"COMPLEX_REPORT\n{LENGTH} {COST} {invented}"
    model.script = [fetch(f"{fake_web.url}/bridge"), report, KEEP, invented, KEEP]
    result = await ask(mode="quick")
    assert (result.category, result.flagged_claims) == ("complex", [invented])
    assert "25 million" in result.research_report
    assert re.search("UNVERIFIED|CONTRADICTED", result.answer)
    assert "COMPLEX_REPORT" not in result.model_dump_json()


@pytest.mark.parametrize(
    "written",
    [
        f"# Mine\n\n## Executive Summary\n{LENGTH}\n\n**2. Key findings:**\n{COST}\n\n## Sources\n- https://invented.example",
        f"## IMPLICATIONS\n{COST}\n## Background\n{LENGTH}",
        f"{LENGTH} {COST}",
    ],
)
async def test_topic_report_has_its_sections_whatever_the_model_wrote(ask, model, fake_web, written):
    model.script = [fetch(f"{fake_web.url}/bridge"), "Notes.", written]
    result = await ask("Karsund Bridge", mode="topic")
    assert result.report.startswith("# Karsund Bridge: Research Report\n")
    assert re.findall("^## (.*)", result.report, re.MULTILINE) == SECTIONS
    assert f"]({fake_web.url}/bridge)" in result.report.partition(SECTIONS[-1])[2]
    assert str(datetime.now(UTC).date()) in result.report
    assert "invented.example" not in result.report
    assert (verdicts(result), model.tools()) == (["supported"] * 2, [])


async def test_topic_keeps_its_notes_when_the_writing_pass_fails(ask, model, fake_web):
    model.script = [fetch(f"{fake_web.url}/bridge"), LENGTH, refusal(402)]
    result = await ask("Karsund Bridge", mode="topic")
    assert (result.status, verdicts(result)) == ("partial", ["supported"])
    assert re.findall("^## (.*)", result.report, re.MULTILINE) == SECTIONS


async def test_article_and_its_reprints_are_not_support_for_findings(ask, model, fake_web):
    fake_web.pages["/reprint"] = Page("Queues on the Karsund Bridge", f"{ARTICLE} Reprinted with permission.")
    echo = f"Crews closed 3 lanes of the Karsund Bridge for resurfacing ([wire]({fake_web.url}/reprint))."
    model.script = [
        search("Karsund Bridge"),
        fetch(f"{fake_web.url}/reprint", f"{fake_web.url}/bridge"),
        f"{COST}\n\n{echo}",
    ]
    result = await ask("", mode="article", title="Queues", text=ARTICLE)
    assert ARTICLE in model.prompt(0)
    assert (verdicts(result), result.claims[1].independent_sources) == (["supported", "weak"], 0)
    assert (result.sources, result.title, result.hindi_article) == (
        [f"{fake_web.url}/bridge"],
        "Queues",
        None,
    )


async def test_article_is_read_from_its_url(ask, model, fake_web):
    fake_web.pages["/story"] = Page("Queues", ARTICLE)
    model.script = [fetch(f"{fake_web.url}/bridge"), COST]
    result = await ask("", mode="article", url=f"{fake_web.url}/story")
    assert (result.status, result.title) == ("answered", "Queues")


async def test_article_url_that_cannot_be_read_fails_before_spending(ask, model, fake_web):
    result = await ask("", mode="article", url=f"{fake_web.url}/gone")
    assert (result.status, model.requests) == ("failed", [])
    assert "Paste its text" in result.report


async def test_right_hindi_passes_against_the_evidence_and_the_original(ask, model, fake_web):
    model.script = [fetch(f"{fake_web.url}/bridge"), COST, f"# {HINDI}"]
    result = await ask("", mode="write", text=ARTICLE)
    assert (result.status, result.flagged_claims) == ("answered", [])
    assert re.match("Karsund Bridge पर लंबी कतारें\n\n.*२.५ करोड़", result.hindi_article)
    assert "25 million" in result.report
    assert "Write in Hindi" in model.prompt()


async def test_new_article_does_not_cite_the_one_it_replaces(ask, model, fake_web):
    model.script = [fetch(f"{fake_web.url}/bridge"), COST, f"Queues\n\n{ARTICLE}\n\n{COST}"]
    result = await ask("", mode="write", text=ARTICLE, language="English")
    assert ARTICLE in result.hindi_article
    assert f"({fake_web.url}/bridge)" in result.hindi_article
    assert result.claims[2].source_url == "doc://original"


async def test_mistranslated_figure_is_flagged_in_the_article(ask, model, fake_web):
    wrong = HINDI.replace("२.५", "25")
    model.script = [fetch(f"{fake_web.url}/bridge"), COST, wrong, KEEP]
    result = await ask("", mode="write", text=ARTICLE)
    assert ["25 करोड़" in claim for claim in result.flagged_claims] == [True]
    assert re.search("UNVERIFIED|CONTRADICTED", result.hindi_article)


async def test_finishing_passes_can_use_a_stronger_thinking_model(ask, model, fake_web):
    model.script = [
        fetch(f"{fake_web.url}/bridge"),
        COST,
        "Karsund Bridge\n\nLa construction du pont Karsund Bridge a coûté 25 millions d'euros.",
    ]
    await ask(
        "",
        mode="write",
        text=ARTICLE,
        language="fr",
        LLM_FINISH_MODEL="deepseek-v4-pro",
        LLM_THINKING="finish",
    )
    used = [(request["model"], request["thinking"]["type"]) for request in model.requests]
    assert used == [("deepseek-flash", "disabled")] * 2 + [("deepseek-v4-pro", "enabled")]
    assert "Write in French" in model.prompt()


async def test_draft_whose_links_settle_it_needs_no_research(ask, model, fake_web):
    result = await ask("", mode="check", text=f"{COST[:-1]} ([filing]({fake_web.url}/bridge)).")
    assert (verdicts(result), model.requests, fake_web.queries) == (["supported"], [], [])


async def test_draft_is_researched_marked_and_never_rewritten(ask, model, fake_web):
    wrong = "The Velmar Tunnel is 9,100 metres long."
    dead = f"The harbour board met in 1987 ([minutes]({fake_web.url}/gone))."
    model.script = [search("Velmar Tunnel"), "DONE", KEEP]
    result = await ask("", mode="check", text=f"{LENGTH}\n\n{wrong}\n\n{dead}")
    assert (result.status, result.flagged_claims) == ("answered", [wrong])
    assert verdicts(result)[::2] == ["supported", "unchecked"]
    assert f"{fake_web.url}/gone" in result.report


async def test_claims_that_the_budget_never_reached_are_unchecked_not_flagged(ask):
    draft = f"{COST}\n\nThe Velmar Tunnel is 2,560 metres deep below Ostby.\n\nThe harbour board met in 1987."
    result = await ask("", mode="check", text=draft, provider="none", max_tool_calls=2)
    assert verdicts(result)[::2] == ["supported", "unchecked"]
    assert result.stop_reason == "tool_call_limit"


async def test_published_draft_is_not_evidence_for_itself(ask, fake_web):
    fake_web.pages = {"/copy": Page("Queues", ARTICLE)}
    result = await ask("", mode="check", text=ARTICLE, provider="none")
    assert fake_web.queries
    assert "supported" not in verdicts(result)


async def test_draft_is_not_called_false_when_search_is_down(ask, fake_web):
    fake_web.search_status = 403
    result = await ask("", mode="check", text=LENGTH, provider="none")
    assert (result.status, verdicts(result)) == ("search_unavailable", ["unchecked"])


@pytest.mark.parametrize("mode", ["ask", "quick", "topic"])
async def test_with_no_model_the_answer_is_labelled_extracts(ask, fake_web, mode):
    keyless = {"DEEPSEEK_API_KEY": "", "LLM_BASE_URL": "", "LLM_PROVIDER": ""}
    result = await ask("What did the Karsund Bridge cost?", mode=mode, **keyless)
    assert (result.status, result.model, result.usage.cost_usd) == ("answered", None, 0)
    assert all(words in result.report for words in ("Extracts", f"> {COST}", "DEEPSEEK_API_KEY"))
    assert result.sources == [f"{fake_web.url}/bridge"]


async def test_with_a_key_that_was_not_chosen_the_extracts_do_not_ask_for_one(ask):
    report = (await ask("What did the Karsund Bridge cost?", provider="none")).report
    assert "Extracts" in report
    assert "DEEPSEEK_API_KEY" not in report


async def test_with_no_model_and_no_results_it_says_so(ask):
    assert (await ask("zzzz qqqq", provider="none")).status == "not_found"


async def test_own_documents_are_searched_and_cited_without_the_web(ask, model, fake_web):
    memo = Document(
        url="doc://memo.txt", text="The toll will rise to 7 euros in May.", fetched_at=datetime.now(UTC)
    )
    model.script = [
        search("toll rise"),
        fetch(f"{fake_web.url}/bridge"),
        "The toll will rise to 7 euros in May.",
    ]
    result = await ask("What about the toll?", job={"documents": (memo,)}, GROUNDWIRE_SEARCH="none")
    assert (result.sources, verdicts(result)) == (["doc://memo.txt"], ["supported"])
    assert fake_web.queries == fake_web.fetched == []


async def test_follow_up_reuses_the_conversation_and_its_evidence(ask, model, fake_web):
    model.script = [fetch(f"{fake_web.url}/bridge"), LENGTH, COST]
    first = await ask()
    earlier = {"history": (Exchange(question=first.question, answer=first.report),), "follows": first.id}
    result = await ask("And its cost?", job=earlier)
    assert (result.status, verdicts(result), fake_web.fetched) == ("answered", ["supported"], ["/bridge"])
    assert first.question in model.prompt()


@pytest.mark.parametrize("thinking", ["off", "on"])
@pytest.mark.parametrize("model", PROVIDERS, indirect=True)
async def test_every_mode_passes_under_each_providers_rules_with_only_its_key(ask, model, thinking):
    leaked = '<tool_call>{"name": "web_search", "arguments": {"query": "Karsund Bridge cost"}}</tool_call>'
    start = [search("Karsund Bridge"), leaked]
    for mode, finish in {
        "ask": [LENGTH],
        "quick": [f"COMPLEX_REPORT\n{LENGTH}", LENGTH],
        "topic": [LENGTH, LENGTH],
        "article": [LENGTH],
        "write": [LENGTH, "Karsund Bridge\n\nKarsund Bridge 1,280 मीटर लंबा है।"],
        "check": ["DONE"],
    }.items():
        model.script = [*start, *finish]
        text = {"article": ARTICLE, "write": ARTICLE, "check": LENGTH}.get(mode, "")
        result = await ask(mode=mode, text=text, max_tool_calls=2, LLM_THINKING=thinking)
        assert (result.status, result.provider, result.warnings) == ("answered", model.provider, []), mode
        assert not model.script, mode
