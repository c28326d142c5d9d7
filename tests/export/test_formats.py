import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from io import BytesIO
from pathlib import Path

import docx
import pypdfium2
import pytest
from lxml import html
from markdown_it import MarkdownIt

from agent.export.formats import ExportUnavailable, export, file_name
from agent.export.receipts import receipt_url
from agent.schema.evidence import Evidence
from tests.export.samples import HINDI, MARKUP, claim, full, result

FOR_PEOPLE = ["md", "html", "docx", "pdf"]


def opened(data, format):
    """A download's visible text without its spaces, and its links."""
    if format == "docx":
        document = docx.Document(BytesIO(data))
        text = "".join(document.element.xpath("//w:t/text()"))
        links = [relation.target_ref for relation in document.part.rels.values() if relation.is_external]
    elif format == "pdf":
        text = "".join(page.get_textpage().get_text_bounded() for page in pypdfium2.PdfDocument(data))
        links = [link.decode() for link in re.findall(rb"/URI ?\(([^)]*)\)", data)]
    else:
        page = MarkdownIt().enable("table").render(data.decode()) if format == "md" else data.decode()
        tree = html.document_fromstring(page).body
        text, links = tree.text_content(), tree.xpath("//a/@href")
    return squeezed(text), links


def squeezed(text):
    return re.sub(r"[\s\u200b]", "", text)


@cache
def download(format):
    return export(*full(), format)


@pytest.mark.parametrize("format", FOR_PEOPLE)
def test_download_has_every_part_in_order(format):
    text, _ = opened(download(format), format)
    for part in [
        "How busy is the port?",
        "3 supported, 1 not confirmed, 1 flagged",
        "One page timed out.",
        "Tickets cost $5 and $10",
        "[UNVERIFIED: 9 is in no source]",
        "lease.pdf, page 3",
        "North 12 m dredged South",
        "Evidence",
        "Unverified: It has 9 cranes.",
        "Supported: The port employs 400 staff. It employs 400 staff.",
        "Annual report · port.example · official · 2025-06-02 · 2 independent sources",
        "gives 380 About 380 people work there.",
        f"Fares are $5 and $10. {MARKUP}",
        f"Ferry {MARKUP}",
        "search snippet",
        "deepseek-chat · 12 s · $0.0031",
    ]:
        assert squeezed(part) in text, part
        text = text.partition(squeezed(part))[2]


@pytest.mark.parametrize("format", FOR_PEOPLE)
def test_links_are_receipts_and_lead_only_to_the_sources(format):
    _, links = opened(download(format), format)
    assert receipt_url(full()[0].claims[0]) in links
    assert {link.split("/")[2] for link in links} == {"port.example", "news.example"}


@pytest.mark.parametrize("format", ["md", "html", "docx"])
def test_devanagari_is_kept(format):
    assert squeezed(HINDI) in opened(download(format), format)[0]


def test_pdf_sets_devanagari_in_its_own_font():
    assert b"NotoSansDevanagari-Regular" in download("pdf")
    assert b"NotoSansDevanagari-Bold" in download("pdf")


def test_html_runs_nothing_and_loads_nothing():
    tree = html.document_fromstring(export(result(MARKUP, title=f"</title>{MARKUP}"), Evidence(), "html"))
    assert tree.findtext("head/title") == f"</title>{MARKUP}"
    assert not tree.xpath("//script | //link | //*[@src]")
    assert not re.search(r"url\(|@import", tree.findtext("head/style"))


@pytest.mark.parametrize("format", FOR_PEOPLE)
def test_awkward_result_still_exports(format):
    report = (
        f"#\n\n|only|head|\n|-|-|\n\n-\n\n{'> - ' * 25}deep\n\n```\n\x01\n```\n\n{'x' * 300} [a](http://)"
    )
    claims = [claim("\ufffe\x08", "word" * 3000, 'https://a.example/ "<>\n')]
    awkward = result(report, claims, title="long\x00 " * 100, status="failed")
    text, _ = opened(export(awkward, Evidence(), format), format)
    assert "deep" in text
    assert "x" * 300 in text
    assert "Thisrunfailed." in text


def test_report_with_its_own_title_is_not_titled_twice():
    text = export(result("# Tides: Research Report\n\nBody.", question="Tides"), Evidence(), "md").decode()
    assert text.startswith("# Tides: Research Report\n")
    assert text.count("Tides") == 1


def test_exports_on_several_threads_do_not_mix():
    jobs = [(f"Number{number}", format) for number in range(2) for format in FOR_PEOPLE]
    with ThreadPoolExecutor(8) as pool:
        made = list(pool.map(lambda job: export(result(job[0]), Evidence(), job[1]), jobs))
    for (report, format), data in zip(jobs, made, strict=True):
        assert re.findall(r"Number\d", opened(data, format)[0]) == [report]


def test_pdf_without_its_extra_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "typst", None)
    with pytest.raises(ExportUnavailable, match="pip install"):
        export(*full(), "pdf")


def test_reading_and_html_import_no_heavy_library():
    program = (
        "import sys; from agent.export import formats, reading, html;"
        "print(sorted({'typst', 'docx', 'lxml', 'agent.grounding'} & set(sys.modules)))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", program], cwd=root, text=True).strip() == "[]"


@pytest.mark.parametrize(
    ("question", "name"),
    [('Café "prices"\r\n../2026?', "cafe-prices-2026"), (HINDI, "groundwire-ask"), ("a" * 999, "a" * 50)],
)
def test_file_name_is_timestamped_and_safe_in_a_header(question, name):
    assert file_name(result(question=question), "pdf") == f"{name}-20260301-093000.pdf"
