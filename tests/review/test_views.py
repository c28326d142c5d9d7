import json
from io import BytesIO
from zipfile import ZipFile

import docx
import pypdfium2
import pytest
from lxml import etree

from agent.settings import load_settings
from tests.review.conftest import Desk
from tests.review.drafts import word_draft
from tests.review.test_decisions import LIGHTHOUSE, OPENED, RIGHT, WRONG
from tests.server.ledger import database
from tests.servers.app import groundwire
from tests.servers.model import refusal
from tools.web import Web


def texts(file, path, part="document"):
    root = etree.fromstring(ZipFile(BytesIO(file)).read(f"word/{part}.xml"))
    return [
        "".join(each.xpath(".//w:t/text() | .//w:delText/text()", namespaces=root.nsmap))
        for each in root.xpath(path, namespaces=root.nsmap)
    ]


@pytest.fixture
async def read_draft():
    async with Web(load_settings({}).web) as web:

        async def read(file):
            return (await web.read_file("draft.docx", file, keep_links=True)).text

        yield read


async def test_views_of_a_pasted_draft_and_checking_any_of_them_again_reads_only_the_draft(desk, read_draft):
    draft = f"{OPENED} {WRONG} {LIGHTHOUSE}"
    run = desk(text=draft)
    clean = run.export(view="Clean")
    assert (clean.text, clean.headers["Groundwire-Warning"][:31]) == (
        f"{draft}\n",
        "2 flagged claims are still open",
    )
    assert "1994 ([127.0.0.1" in run.export(view="clean", links=True).text
    for format in ("md", "html"):
        linked = run.export(format, view="clean", links=True).text
        assert not any(each in linked for each in ("UNVERIFIED", "CONTRADICTED", "Claims:", "Evidence"))
    assert "is ~~1,820~~**1,280** metres" in run.export(view="tracked").text
    assert "<del>1,820</del><ins>1,280</ins>" in run.export("html", view="tracked").text
    assert (
        "1,8201,280"
        in pypdfium2.PdfDocument(run.export("pdf", view="tracked").content)[0].get_textpage().get_text_range()
    )
    assert run.app.http.get(f"{run.path}/export?format=json&view=clean").status_code == 422
    assert run.app.http.get(f"{run.path}/export?view=tidy").status_code == 422

    run.decide(run.claim("1,820")["id"], "accept")
    run.decide(run.claim("Hollin")["id"], "dismiss", note="Seen it")
    assert "Groundwire-Warning" not in run.export(view="clean").headers
    files = {view: run.export("docx", view=view).content for view in ("checked", "clean", "tracked")}
    assert (texts(files["tracked"], "//w:del"), texts(files["tracked"], "//w:ins")) == (["1,820"], ["1,280"])
    assert "Dismissed by the editor: Seen it" in texts(files["checked"], "//w:p")
    for file in files.values():
        assert await read_draft(file) == f"{OPENED} {RIGHT} {LIGHTHOUSE}"

    typed = docx.Document(BytesIO(files["checked"]))
    next(
        run for paragraph in typed.paragraphs for run in paragraph.runs if run.text == ")"
    ).text = ") by royal order"
    typed.save(saved := BytesIO())
    assert "by royal order" in await read_draft(saved.getvalue())


async def test_the_label_of_an_incomplete_check_is_no_part_of_the_draft(desk, model, read_draft):
    model.always = refusal(400)
    run = desk(text=LIGHTHOUSE)
    assert (run.result["status"], run.export(view="clean").text) == ("partial", f"{LIGHTHOUSE}\n")
    assert (await read_draft(run.export("docx").content)).partition(" [")[0] == LIGHTHOUSE


def test_tracked_view_of_an_answer_shows_what_repair_changed(desk, model, fake_web):
    model.answer = f"The bridge is **1,820 metres** long ([source]({fake_web.url}/bridge))."
    tracked = desk("research", question="How long?").export("html", view="tracked").text
    assert "<del><strong>1,820</strong></del><ins><strong>1,280</strong></ins>" in tracked
    assert "Changed by the check." in tracked


async def test_a_word_draft_comes_back_as_the_users_own_file(app, model, fake_web, read_draft, tmp_path):
    file = word_draft(f"{fake_web.url}/bridge")
    (tmp_path / "Übergang.docx").write_bytes(file)
    done = groundwire("check", "Übergang.docx", "--json", "--fail-on", "flagged", env=app.env, cwd=tmp_path)
    assert (done.returncode, "Did not pass: 7 flagged claims" in done.stderr) == (3, True), done.stderr
    run, theirs = Desk(app, json.loads(done.stdout)), desk_owner(app)
    with database(app) as connection:
        connection.execute("UPDATE runs SET owner = ? WHERE id = ?", [theirs, run.result["id"]])
    note = run.claim("52 million")
    in_note = run.result["texts"]["report"][note["start"] : note["end"]]
    for words, text in (
        ("45 staff", "Its maintenance crew has 40 staff."),
        ("1949", "Karsund Bridge | 1994"),
        ("Pell", ""),
        ("Arden", ""),
        ("52 million", in_note.replace("52", "25")),
    ):
        run.decide(run.claim(words)["id"], "edit", text=text)

    reply = run.export("docx", view="tracked")
    tracked = reply.content
    assert "%C3%9Cbergang-tracked.docx" in reply.headers["Content-Disposition"]
    assert texts(tracked, "//w:del[w:r]") == [
        "1,8",
        "20",
        "Arden Mill grinds 12 tonnes a day.",
        "45",
        "1949",
        "Pell Ford",
        "1611",
    ]
    assert texts(tracked, "//w:ins[@w:author='Groundwire'][w:r/w:rPr/w:b]") == ["1,280"]
    assert texts(tracked, "//w:ins[@w:author!='Groundwire']") == ["has 45", "40", " staff", "1994"]
    assert texts(tracked, "//w:del | //w:ins", "footnotes") == ["52", "25"]
    assert (
        texts(tracked, "//w:ins//w:ins"),
        len(texts(tracked, "//w:footnoteReference | //w:trPr/w:del")),
    ) == ([], 2)
    comments = [(each.author, each.text) for each in docx.Document(BytesIO(tracked)).comments]
    assert (len(comments), comments[0]) == (8, ("Desk", "Is this the lead?"))
    assert texts(tracked, "//w:commentReference", "footnotes") == []
    assert comments[1][1].startswith("Contradicted")
    assert "1,280 metres long and carries" in comments[1][1]
    before, after = ZipFile(BytesIO(file)), ZipFile(BytesIO(tracked))
    changed = {name for name in before.namelist() if before.read(name) != after.read(name)}
    assert {name for name in changed if not name.endswith(".rels")} == {
        f"word/{part}.xml" for part in ("document", "comments", "footnotes")
    }

    done = groundwire(
        "export", run.result["id"][:8], "--view", "clean", "-o", "clean.docx", env=app.env, cwd=tmp_path
    )
    clean = (tmp_path / "clean.docx").read_bytes()
    assert done.stderr.startswith("Warning: 2 flagged claims are still open")
    assert (
        texts(clean, "//w:del"),
        len(texts(clean, "//w:tr")),
        len(docx.Document(BytesIO(clean)).comments),
    ) == ([], 2, 1)
    standing = run.export(view="clean").text.strip()
    assert await read_draft(clean) == standing
    assert await read_draft(tracked) == standing.replace("1,820", "1,280")


def desk_owner(app):
    with database(app) as connection:
        run_id = app.http.post("/api/check", json={"text": OPENED}).json()["id"]
        return connection.execute("SELECT owner FROM runs WHERE id = ?", [run_id]).fetchone()[0]
