"""Quotations must be verbatim, and a claim may not turn its source's sentence round."""

import regex

from agent.grounding.inquiry import Inquiry, Problem
from agent.grounding.sources import Sentence
from tools.words import STOP_WORDS, stem, terms, words

_OMISSION = regex.compile(r"\.\.\.|…|\[[^\]]*\]")
_NEGATION = regex.compile(
    r"(?i)\b(?:not(?! only| just| until)|no(?!\.| [0-9])|never|cannot|neither|nor|none|नहीं)\b|n['’]t\b"
)
_IMPLIED_NEGATION = regex.compile(
    r"(?i)\b(?:without|fail|refus|den[yi]|lack|unable|yet to|avoid|prevent|stop|reject|declin"
    r"|rather than|instead|only|unless|few|little|hardly|rarely|non|myth|false|if\b|whether)"
)
_CONTRAST = regex.compile(r" (?:while|whereas) ")
_OPPOSITES = [
    (frozenset(terms(one)), frozenset(terms(other)))
    for one, other in (
        (
            "rose rise risen increase grew grow grown growth climbed gained jumped surged raised बढ़ा बढ़ी",
            "fell fall fallen decrease shrank shrunk decline dropped reduced slumped plunged cut घटा",
        ),
        ("higher larger bigger greater", "lower smaller fewer"),
        ("highest largest biggest", "lowest smallest"),
        ("won win", "lost lose"),
        ("approved accepted", "rejected"),
        ("admitted admits confirmed", "denied denies"),
        ("convicted", "acquitted"),
        ("supported endorsed", "opposed"),
        ("resumed", "suspended halted"),
        ("profit", "loss"),
        ("faster fastest", "slower slowest"),
        ("older oldest", "younger youngest"),
        ("longer longest taller tallest", "shorter shortest"),
    )
]
# The share of the claim's other words that a sentence must have before its sense is compared.
_SAME_STATEMENT = 0.75


def check_quotations(inquiry: Inquiry) -> None:
    if inquiry.sources and not inquiry.readable:
        return
    for quotation in inquiry.assertion.quotations:
        pieces = [f" {' '.join(found)} " for piece in _OMISSION.split(quotation) if (found := words(piece))]
        if not any(all(piece in source.wording for piece in pieces) for source in inquiry.sources):
            if len(inquiry.readable) < len(inquiry.sources):
                inquiry.doubts.append(quotation)
            else:
                shown = quotation if len(quotation) <= 60 else f"{quotation[:57]}..."
                inquiry.problems.append(Problem("unsupported", f"the words “{shown}” are not in the sources"))
        elif any(_loses_negation(inquiry, piece) for piece in pieces):
            inquiry.hold_back("these words without a negation before them")


def _loses_negation(inquiry: Inquiry, piece: str) -> bool:
    """Words can be verbatim and still be cut from a "not"."""
    claim = inquiry.assertion.text
    if _NEGATION.search(claim) or _IMPLIED_NEGATION.search(claim):
        return False
    found = [each.wording.partition(piece) for each in inquiry.readable if piece in each.wording]
    return bool(found) and all(
        before.endswith((" not", " never", " no")) and piece not in after for before, _, after in found
    )


def check_sense(inquiry: Inquiry) -> None:
    if len(inquiry.assertion.terms) < 2:
        return
    readable = [each for each in inquiry.closest[:3] if each.source in inquiry.readable]
    best = max((inquiry.share(each.terms) for each in readable), default=0.0)
    equals = [each for each in readable if inquiry.share(each.terms) >= best - 0.1]
    reasons = [_negated(inquiry, each) or _reversed(inquiry, each) for each in equals]
    if reasons and all(reasons):
        inquiry.problems.append(Problem("contradicted", reasons[0], equals[0]))


def _negated(inquiry: Inquiry, sentence: Sentence) -> str:
    claim = inquiry.assertion.text
    ours, theirs = _denied(claim), _denied(sentence.text)
    if bool(ours) == bool(theirs) or inquiry.share(sentence.terms | {"never"}) < _SAME_STATEMENT:
        return ""
    plain = sentence.text if ours else claim
    if _IMPLIED_NEGATION.search(plain) or sentence.text.endswith("?"):
        return ""
    if not any(denied and set(denied) <= set(terms(plain)) for denied in ours or theirs):
        return ""
    return "the source says this without the negation" if ours else "the source denies this"


def _denied(text: str) -> list[list[str]]:
    """For each negation, the first words that it governs."""
    found = []
    for negation in _NEGATION.finditer(text):
        clause = regex.split(r"[,;:.(]", text[negation.end() : negation.end() + 80])[0]
        governed = [stem(word) for word in words(clause) if word not in STOP_WORDS][:2]
        found.append(governed or terms(text[: negation.start()])[-1:])
    return found


def _reversed(inquiry: Inquiry, sentence: Sentence) -> str:
    claimed = set(inquiry.assertion.terms)
    for pair in _OPPOSITES:
        for ours, theirs in (pair, pair[::-1]):
            if not claimed & ours or claimed & theirs or "than" in sentence.words:
                continue
            clause = _clause_about(sentence, claimed - ours) if sentence.terms & ours else sentence.text
            if not theirs.intersection(map(stem, words(clause))) or ours.intersection(terms(clause)):
                continue
            if inquiry.share(sentence.terms | ours) >= _SAME_STATEMENT and not _NEGATION.search(
                sentence.text
            ):
                word = next(word for word in words(clause) if stem(word) in theirs)
                return f"the source says the opposite: “{word}”"
    return ""


def _clause_about(sentence: Sentence, topic: set[str]) -> str:
    """In "exports rose while imports fell", the one clause that has all of the topic; else the whole."""
    clauses = [each for each in _CONTRAST.split(sentence.text) if topic <= set(terms(each))]
    return clauses[0] if len(clauses) == 1 else sentence.text
