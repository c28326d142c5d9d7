import re

from dotenv import dotenv_values

from agent.settings import load_settings
from docs.generate import pages
from tests.servers.app import ROOT

PAGES = [ROOT / "README.md", ROOT / "SECURITY.md", *(ROOT / "docs").glob("*.md")]


def test_generated_references_are_up_to_date():
    assert [path.name for path, text in pages().items() if path.read_text(encoding="utf-8") != text] == []


def test_links_between_pages_lead_somewhere():
    links = [
        page.parent / target
        for page in PAGES
        for target in re.findall(r"\]\(([\w./-]+\.\w+)(?:#[\w-]+)?\)", page.read_text(encoding="utf-8"))
    ]
    assert links
    assert [link for link in links if not link.exists()] == []


def test_every_test_that_the_security_page_names_exists():
    named = set(re.findall(r"`(test_\w+)`", (ROOT / "SECURITY.md").read_text(encoding="utf-8")))
    sources = "".join(path.read_text(encoding="utf-8") for path in (ROOT / "tests").rglob("test_*.py"))
    assert named
    assert named <= set(re.findall(r"def (test_\w+)", sources))


def test_example_settings_work_as_they_are_and_leave_the_routes_off():
    settings = load_settings(dotenv_values(ROOT / ".env.example"))
    assert (settings.api_keys, settings.vendor_keys) == ((), {})
