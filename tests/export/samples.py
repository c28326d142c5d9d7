"""Results for the export tests."""

from datetime import UTC, date, datetime

from agent.schema.evidence import Evidence
from agent.schema.result import FLAGGED, Claim, Disagreement, Result, Usage
from tools.types import Document

MADE = datetime(2026, 3, 1, 9, 30, tzinfo=UTC)
PORT = "https://port.example/report"
NEWS = "https://news.example/ferry"
MARKUP = '<script>alert(1)</script> ![x](https://evil.example/p.png) *b* #panic("typst") $x$'
HINDI = "राष्ट्रीय क्षेत्र में विद्युत उत्पादन की स्थिति श्रेष्ठ है।"


def claim(text, passage=None, url=PORT, verdict="supported", **fields):
    return Claim(text=text, verdict=verdict, source_url=url, passage=passage, **fields)


def result(report="", claims=(), **fields):
    defaults = {
        "id": "run-1",
        "mode": "ask",
        "question": "How busy is the port?",
        "provider": "deepseek",
        "model": "deepseek-chat",
        "status": "answered",
        "created_at": MADE,
        "usage": Usage(seconds=12.3, cost_usd=0.0031),
        "flagged_claims": [one.text for one in claims if one.verdict in FLAGGED],
    }
    return Result(report=report, claims=list(claims), **defaults | fields)


def page(url, text, **fields):
    return Document(url=url, text=text, fetched_at=MADE, **fields)


def full():
    """A result with one of everything that a download has to show, and its evidence."""
    report = f"""The port employs 400 staff ([port]({PORT})). Tickets cost $5 and $10 ([news]({NEWS})).
It has 9 cranes [UNVERIFIED: 9 is in no source]. The lease ends in May ([lease](doc://lease.pdf)).

## विद्युत उत्पादन

{HINDI} **किराया** ₹२५० है।

| Berth | Depth |
|---|---|
| North | 12 m | dredged |
| South |

1. First *step*
   - nested `point`
2. Second step
"""
    other = Disagreement(figure="380", source_url=NEWS, passage="About 380 people work there.")
    claims = [
        claim(
            "The port employs 400 staff.",
            "It employs 400 staff.",
            independent_sources=2,
            disagreements=[other],
        ),
        claim("Tickets cost $5 and $10.", f"Fares are $5 and $10. {MARKUP}\x00\x0b", NEWS, from_snippet=True),
        claim("It has 9 cranes.", url=None, verdict="unsupported", reason="9 is in no source"),
        claim("The lease ends in May.", "The term ends in May.", "doc://lease.pdf", page=3),
        claim(HINDI, HINDI, verdict="weak"),
    ]
    documents = [
        page(
            PORT, "It employs 400 staff.", title="Annual report", kind="official", published=date(2025, 6, 2)
        ),
        page(NEWS, "Fares are $5 and $10.", title=f"Ferry {MARKUP}", kind="news", is_snippet=True),
    ]
    return result(report, claims, warnings=["One page timed out.\x1b"]), Evidence(documents=documents)
