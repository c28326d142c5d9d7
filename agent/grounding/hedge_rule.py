"""What a source only alleges, expects or thinks possible is not told as a fact."""

import regex

from agent.grounding.inquiry import Inquiry
from agent.grounding.sources import Sentence
from tools.words import fold, terms, words

_HEDGE = regex.compile(
    r"""(?x)\b(?:alleg(?:e[sd]?|edly|ing|ations?)|accus(?:e[sd]?|ing)|suspected|reportedly|rumou?red
    |purported(?:ly)?|supposedly|may|might|could|possibly|perhaps|expects|forecasts|predicts
    |(?:plans?|planning|intends?|aims?|hopes?|proposes?|expect|expected|threatened|pledged)\ to)\b"""
)
# Any of these in the claim may be its way of keeping the hedge.
_CAUTION = regex.compile(
    r"""(?ix)\b(?:might|can|could|will|would|should|if|said|says?|told|according|seem\w*|appear\w*
    |possib\w+|potential\w*|(?:un)?likely|probabl\w+|risk\w*|sometimes|often|some|claim\w*|report\w*|charg\w+
    |believ\w+|thought|suggest\w*|estimat\w+|forecast\w*|project\w*|predict\w*|expect\w*|plan\w*|inten\w+
    |aim\w*|goal|target\w*|propos\w+|want\w*|seek\w*|suspect\w*|(?:set|due|about|able)\ to)\b"""
)
_NEW_CLAUSE = regex.compile(r"[;:]|\b(?:but|because|given|since|while|although|after|which|who)\b")
_UP_TO = regex.compile(r"(?ri)\bup to $")
_CEILING = regex.compile(r"(?i)\b(?:as \w+ as|max\w*|limit\w*|cap\w*|most|to|between|within)\b")
_SAME_STATEMENT = 0.6


def check_hedges(inquiry: Inquiry) -> None:
    # Where the claim's figures stand counts for more than where its words do.
    saying = [each.sentence for each in inquiry.backed.values() if each.sentence.source in inquiry.readable]
    hedges = [_lost_hedge(inquiry, each) for each in saying or inquiry.on_subject(_SAME_STATEMENT)]
    if lost := (hedges[0] if hedges and all(hedges) else _lost_ceiling(inquiry)):
        inquiry.hold_back(f"this without “{lost}”")


def _lost_hedge(inquiry: Inquiry, sentence: Sentence) -> str:
    """The sentence's hedge, if it governs most of what the claim takes, and the claim has none."""
    claim, hedge = inquiry.assertion.text, _HEDGE.search(sentence.text)
    if hedge is None or _HEDGE.search(claim):
        return ""
    # The "reports" of "allegedly forged reports" is no caution.
    if not set(map(fold, _CAUTION.findall(claim))) <= set(words(sentence.text[hedge.end() :])):
        return ""
    shared = sentence.terms.intersection(terms(claim)) - inquiry.assertion.named
    clause = _NEW_CLAUSE.split(sentence.text[hedge.end() :], 1)[0]
    governed = shared.intersection(terms(clause)).difference(terms(sentence.text[: hedge.start()]))
    return hedge[0] if 2 * len(governed) > len(shared) else ""


def _lost_ceiling(inquiry: Inquiry) -> str:
    is_lost = any(
        not claimed.hedge and _UP_TO.search(stated.sentence.text, 0, stated.figure.start)
        for claimed, stated in inquiry.backed.items()
    )
    return "up to" if is_lost and not _CEILING.search(inquiry.assertion.text) else ""
