"""Stand-ins for a model that judges and repairs. They know only what the prompt shows."""

import json
import re

from tools.text.sentences import sentence_spans
from tools.text.words import terms

_OPINION = re.compile("This suggests|Overall|probably")


def read_prompt(body):
    """The sources by their ids, each as its header with its `text`; and the lines to answer."""
    prompt = body["messages"][-1]["content"]
    found = re.findall(r"<source>\n(.*?)\n(.*?)\n</source>", prompt, re.DOTALL)
    sources = {json.loads(about)["id"]: json.loads(about) | {"text": text} for about, text in found}
    return sources, [
        json.loads(line) for line in prompt.rpartition("</source>")[2].splitlines() if line[:1] == "{"
    ]


def lines(*answers):
    return "\n".join(json.dumps(answer, ensure_ascii=False) for answer in answers)


def ruling(**fields):
    """A judge that says the same of every claim."""
    return lambda body: lines(*({"id": line["id"], **fields} for line in read_prompt(body)[1]))


def correct(text):
    return lines({"id": 1, "action": "correct", "text": text})


KEEP = lines({"id": 1, "action": "keep"})
DROP = lines({"id": 1, "action": "drop"})


def honest_judge(body):
    """It goes by shared words, which is enough for the plain sentences of the tests."""
    sources, claims = read_prompt(body)
    return lines(
        *(
            {"id": claim["id"], **_rule(claim, [sources[name] for name in claim["sources"]])}
            for claim in claims
        )
    )


def _rule(claim, sources):
    text = claim["claim"]
    sentences = [
        source["text"][start:end] for source in sources for start, end in sentence_spans(source["text"])
    ]
    wanted, quotes = set(terms(text)), []
    left = set(wanted)
    while left & set(terms(best := max(sentences, key=lambda each: len(left & set(terms(each)))))):
        quotes.append(best)
        left -= set(terms(best))
    left -= set(terms(" ".join(source.get("title", "") for source in sources)))
    if _OPINION.search(text):
        return {"verdict": "analysis"}
    if quotes and not text.isascii() and not claim.get("not_found"):
        amounts = [each for each in sentences if re.search(r"\d", each)]
        return {"translation": " ".join(quotes), "quotes": quotes + amounts, "verdict": "supported"}
    missing = claim.get("not_found") or sorted(
        term for term in left if term.isdecimal() and not claim.get("calculated")
    )
    if missing and quotes and re.search(r"\d", quotes[0]) and len(left) <= 2:
        return {
            "quotes": quotes[:1],
            "verdict": "contradicted",
            "fault": missing[0],
            "reason": "the source gives another figure",
        }
    if missing or 4 * len(left) > len(wanted):
        return {"verdict": "unsupported", "reason": "no source says this"}
    return {"quotes": quotes, "verdict": "supported"}
