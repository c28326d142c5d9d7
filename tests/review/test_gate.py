import pytest

from agent.frontends.cli.gate import exit_status
from tests.review.test_decisions import OPENED
from tests.servers.judge import honest_judge, ruling
from tests.servers.model import refusal, researcher
from tests.servers.reporter import Reporter

LOOSE = "The Karsund Bridge has a maintenance crew of 40 staff."


@pytest.mark.parametrize(
    ("trouble", "status", "why"),
    [
        (None, 0, ""),
        ("judge", 3, "the judge failed"),
        ("quotation", 3, "the judge failed"),
        ("link", 3, "1 unchecked claim"),
        ("search", 1, ""),
    ],
)
async def test_the_gate_fails_closed(ask, model, fake_web, capsys, trouble, status, why):
    text = f"{LOOSE} {OPENED}"
    if trouble == "judge":
        model.judge = refusal(400)
    elif trouble == "quotation":
        model.judge = ruling(verdict="supported", quotes=["No source has these words."])
    elif trouble == "link":
        text += f"\n\nArden Mill grinds flour ([mill]({fake_web.url}/gone))."
    elif trouble == "search":
        fake_web.search_status, fake_web.pages = 403, {}
    result = await ask("", mode="check", text=text)
    assert (exit_status(result, "flagged"), exit_status(result, None)) == (status, status % 3)
    assert why in capsys.readouterr().err


async def test_the_gate_sees_a_judge_that_failed_in_one_section(ask, model, fake_web, capsys):
    model.always = Reporter(fake_web.url)
    model.always.sections["Bridge"] = ("/bridge", f"{LOOSE[:-1]} ({{link}}).")
    model.judge = lambda body: refusal(400) if LOOSE in str(body) else honest_judge(body)
    result = await ask(mode="deep", outline=["Bridge"])
    assert (result.status, exit_status(result, "flagged")) == ("answered", 3)
    assert "Did not pass: the judge failed." in capsys.readouterr().err


@pytest.mark.parametrize(("opening", "status"), [("", "answered"), ("NOT_FOUND\n", "not_found")])
async def test_the_gate_sees_a_failed_judge_even_if_its_claims_are_left_out(
    ask, model, fake_web, opening, status
):
    model.always = researcher(fake_web.url, f"{opening}{LOOSE[:-1]} ([source]({fake_web.url}/bridge)).")
    model.judge = refusal(400)
    result = await ask()
    assert (result.status, result.flagged_claims, exit_status(result, "flagged")) == (status, [], 3)
