from datetime import UTC, date, datetime
from io import BytesIO

import docx
import pypdfium2
import pytest

from agent.export.formats import export
from agent.export.shared import shared_page
from agent.research.services import open_services
from agent.review import checking
from agent.settings import load_settings
from agent.store.reviews import Reviewed
from evals.samples import pdf
from tests.servers.model import calls, fetch
from tests.servers.pages import Pages
from tests.servers.scholarly import Scholarly, Work
from tools.fetch import guard
from tools.search import chain

DOI = "10.5555/sea.1"
TITLE = "Seaweed extract and blood pressure in older adults"
FINDING = "Blood pressure fell by 7 mmHg in the 412 adults who took seaweed extract."
QUESTION = "Does seaweed extract lower blood pressure?"
ON = {"GROUNDWIRE_SCHOLAR": "openalex,europepmc,crossref"}
RETRACTED = Work(DOI, TITLE, FINDING, retracted_in=("crossref",))


@pytest.fixture
def scholarly(monkeypatch):
    monkeypatch.setattr(chain, "RETRY_PAUSES", ())
    with Scholarly() as server:
        server.intercept(monkeypatch)
        yield server


@pytest.fixture
def journal(env):
    with Pages() as server:
        env["GROUNDWIRE_FETCH_ALLOW"] += f",{server.address}"
        page = f'<meta name="citation_doi" content="{DOI}"><title>Seaweed</title><p>{FINDING}</p>'
        server.paper = server.add("/paper", page)
        yield server


def described(result, url):
    return next(info for info in result.documents if info.url == url)


@pytest.mark.parametrize("mode", ["ask", "quick", "topic", "article", "write", "check"])
async def test_a_retraction_is_told_in_every_mode_and_changes_no_verdict(
    ask, model, scholarly, journal, mode
):
    scholarly.works = [RETRACTED]
    answer = f"{FINDING[:-1]} ([source]({journal.paper}))."
    model.always = lambda body: (
        fetch(journal.paper) if "tools" in body and len(body["messages"]) < 3 else answer
    )
    text = {"check": answer, "article": "Seaweed is a fad.", "write": "Seaweed is a fad."}.get(mode, "")
    result = await ask(QUESTION, mode=mode, text=text, language="en", **ON)
    assert result.claims and "412 adults" in result.report
    for claim in result.claims:
        assert claim.verdict == "supported"
        assert f"Cites a retracted paper: “{TITLE}” (doi:{DOI})." in claim.notes
    assert f"A cited paper was retracted: “{TITLE}” (doi:{DOI})." in result.warnings
    paper = described(result, journal.paper)
    assert (paper.retracted, paper.doi, paper.year, paper.authors[0]) == (True, DOI, 2019, "Lindqvist, Ada")


async def test_a_claim_from_an_abstract_says_so_and_its_source_can_be_downloaded(ask, model, scholarly):
    scholarly.works = [Work(DOI, TITLE, FINDING, is_preprint=True)]
    model.script = [
        calls(("scholar_search", {"query": "seaweed"})),
        f"{FINDING[:-1]} (https://doi.org/{DOI}).",
    ]
    result = await ask(QUESTION, **ON)
    assert all(
        label in model.prompt() for label in ("preprint", "Lindqvist et al.", "abstract only", FINDING)
    )
    (claim,) = result.claims
    assert claim.verdict == "supported" and "Rests on the paper's abstract alone." in claim.notes
    assert any("preprint" in note for note in claim.notes)
    assert (result.documents[0].retracted, result.warnings) == (False, [])
    assert f"DO  - {DOI}\r\n".encode() in export(result, ask.record.evidence, "ris")


async def test_a_failed_look_up_is_not_checked_and_does_not_fail_the_run(ask, model, scholarly, journal):
    scholarly.works, scholarly.faults["crossref"] = [RETRACTED], 503
    model.script = [fetch(journal.paper), f"{FINDING[:-1]} ({journal.paper})."]
    result = await ask(QUESTION, **ON)
    assert (result.status, described(result, journal.paper).retracted) == ("answered", None)
    assert any("not checked" in note for note in result.claims[0].notes)
    assert result.warnings == [
        f"Not checked against the scholarly record, as Crossref answered HTTP 503: {DOI}."
    ]


@pytest.mark.parametrize("off", [{}, {**ON, "GROUNDWIRE_SEARCH": "none"}])
async def test_nobody_is_asked_when_it_is_off(ask, model, scholarly, journal, off):
    model.always = f"{FINDING[:-1]} ({journal.paper})."
    result = await ask(QUESTION, urls=[journal.paper], **off)
    paper = described(result, journal.paper)
    assert (paper.doi, paper.retracted, scholarly.requests) == (DOI, None, [])
    assert "scholar_search" not in model.tools(0)


async def test_a_drafts_references_are_checked_though_their_pages_cannot_be_read(ask, scholarly, journal):
    scholarly.works = [RETRACTED, Work("10.5555/tide", "Tidal mixing in the southern fjords")]
    locked = journal.add(f"/doi/full/{DOI}", status=403)
    draft = (
        "Seaweed cut pressure by 7 mmHg [1]. Kelp cured 90 people. [2-3] The Velmar Tunnel opened in 2008. "
        f"It helped 412 adults ([trial]({locked})). Kelp helps 90 people (Okada, 2021).\n\n## References\n\n"
        f"1. Lindqvist A, Ferreira T. {TITLE}. J Coast Med. 2019. doi:{DOI.upper()}\n"
        "2. Okada M. Kelp as a cure for the common cold. J Coast Med. 2020. doi:10.5555/tide\n"
        "3. Okada M. Kelp cures confirmed at scale. J Coast Med. 2021. doi:10.5555/invented\n"
    )
    result = await ask("", mode="check", text=draft, LLM_PROVIDER="none", **ON)
    other, invented = (
        "The DOI 10.5555/tide belongs to another title: “Tidal mixing in the southern fjords”.",
        "The DOI 10.5555/invented does not exist.",
    )
    seaweed, kelp, tunnel, helped, by_name = (" ".join(claim.notes) for claim in result.claims[:5])
    assert "retracted" in seaweed and "retracted" in helped and "DOI" not in seaweed
    assert other in kelp and invented in kelp
    assert invented in by_name and other not in by_name
    assert "retracted" not in kelp + tunnel
    assert [each for each in result.warnings if "reference" in each] == [
        f"A reference is wrong. {fault}" for fault in (other, invented)
    ]
    assert described(result, locked).retracted


async def edited(env, record, text):
    """The first claim, reworded by its editor."""
    async with open_services(load_settings(env | ON)) as services:
        claim, transcript = record.result.claims[0], await services.store.transcript(record.result.id, None)
        run = checking.small_run(services, record, transcript.options, claim, "local")
        return await checking.edited(run, Reviewed(record.result, record), claim, text)


async def test_an_edit_keeps_the_note_on_a_paper_that_it_cites_by_number(ask, env, scholarly):
    scholarly.works = [RETRACTED]
    draft = (
        f"Seaweed cut pressure by 7 mmHg [1].\n\n## References\n\n1. Lindqvist A. {TITLE}. 2019. doi:{DOI}"
    )
    await ask("", mode="check", text=draft, LLM_PROVIDER="none", **ON)
    [claim] = (await edited(env, ask.record, "Seaweed cut pressure by 9 mmHg [1].")).text.claims
    assert f"Cites a retracted paper: “{TITLE}” (doi:{DOI})." in claim.notes


async def test_a_paper_that_only_an_edit_cites_is_looked_up(ask, env, model, fake_web, scholarly, journal):
    scholarly.works, bridge = [RETRACTED], f"{fake_web.url}/bridge"
    model.script = [fetch(journal.paper, bridge), f"The Karsund Bridge opened in 1994 ({bridge})."]
    assert described(await ask(QUESTION, **ON), journal.paper).retracted is None
    checked = await edited(env, ask.record, f"{FINDING[:-1]} ([trial]({journal.paper})).")
    assert [(info.url, info.retracted, info.added_in_review) for info in checked.documents] == [
        (journal.paper, True, False)
    ]
    assert any("retracted" in note for note in checked.text.claims[0].notes)


async def test_every_document_names_a_papers_authors_doi_and_retraction(ask, model, scholarly, journal):
    scholarly.works = [RETRACTED]
    model.script = [fetch(journal.paper), f"{FINDING[:-1]} ([trial]({journal.paper}))."]
    result = await ask(QUESTION, **ON)
    files = {name: export(result, ask.record.evidence, name) for name in ("md", "html", "docx", "pdf")}
    for shown in (
        files["md"].decode(),
        files["html"].decode(),
        shared_page(result),
        " ".join(each.text for each in docx.Document(BytesIO(files["docx"])).paragraphs),
        pypdfium2.PdfDocument(files["pdf"])[0].get_textpage().get_text_range(),
    ):
        source = " ".join(shown.partition("Source: ")[2].partition("Cites a")[0].split())
        assert all(label in source for label in ("RETRACTED", "Lindqvist et al.", DOI)), source


async def test_a_pdf_is_known_by_the_search_that_named_it_or_by_its_first_page(
    ask, model, scholarly, journal
):
    listed = journal.add("/a.pdf", pdf([[FINDING]]), "application/pdf")
    own = journal.add("/b.pdf", pdf([[TITLE, f"doi:{DOI}", FINDING]]), "application/pdf")
    citing = journal.add("/c.pdf", pdf([["Kelp news", FINDING, f"See doi:{DOI}."]]), "application/pdf")
    scholarly.works = [Work(DOI, TITLE, pdf_url=listed, retracted_in=("crossref",))]
    answer = "\n\n".join(f"{FINDING[:-1]} ({url})." for url in (listed, own, citing))
    model.script = [calls(("scholar_search", {"query": "seaweed"})), fetch(listed, own, citing), answer]
    result = await ask(QUESTION, **ON)
    assert [described(result, url).retracted for url in (listed, own, citing)] == [True, True, None]


async def test_a_drafts_dead_link_is_checked_against_its_capture(ask, scholarly, monkeypatch):
    monkeypatch.setattr(guard, "is_public", lambda address: address == "127.0.0.1")
    with Pages() as site:
        url = f"{site.url}/gone"
        scholarly.captures[url] = (datetime(2021, 3, 4, tzinfo=UTC), f"<p>{FINDING}</p>")
        draft = f"{FINDING[:-1]} ([trial]({url}))."
        result = await ask("", mode="check", text=draft, LLM_PROVIDER="none", GROUNDWIRE_ARCHIVE="true")
    (claim,) = result.claims
    assert claim.verdict == "supported" and any("archived capture of 2021-03-04" in n for n in claim.notes)
    assert described(result, url).archived_on == date(2021, 3, 4)
    assert any("dead link" in warning for warning in result.warnings)
