"""Lines and sentences that state nothing about the subject."""

import regex

from agent.grounding.claims.statement import Statement
from agent.grounding.values.dates import dates
from agent.grounding.values.wording import Wording, blanked
from tools.text.words import words

_NOT_FOUND = regex.compile(
    r"""(?ix)^(?:(?:however|unfortunately|but|note)[,:]\ )?(?:
    i\ (?:could\ ?n[o'’]t|can\ ?n?[o'’]t|did\ ?n[o'’]t|(?:was|am)\ (?:unable|not\ able)\ to)
        \ (?:find|read|confirm|verify|locate|access|open|determine|establish)|i\ found\ no
    |(?:(?:the|my|these|available|retrieved)\ )+
        (?:sources?|search\ results|pages|passages|(?<=my\ )search(?:es)?)
        \ (?:\w+\ ){0,2}?
        (?:do(?:es)?\ ?n[o'’]t|did\ ?n[o'’]t|(?:returned|found|gives?|contains?)\ no)
    |(?:the\ )?search(?:es)?\ (?:returned|found)\ no\ (?:\w+\ )?(?:results|sources|information)
    |none\ of\ the\ (?:\w+\ )?(?:sources|search\ results|pages)
    |no\ (?:\w+\ )?sources?\ (?:gives?|says?|mentions?|states?)
    |no\ [^.,;]{1,80}\ (?:was|were|could\ be)\ found\ in\ the\ (?:sources|search))
    |^(?!.*\ (?:को|और)\ ).*(?:जानकारी|स्रोत)\ नहीं\ मिल"""
)
_TURNS_TO_A_CLAIM = regex.compile(r"(?i)(?:\bbut|\balthough|\bthough|\bbecause|\bsince|\bलेकिन|;)\s")
_CHATTER = regex.compile(
    r"""(?ix)(?:please\ )?(?:let\ me\ know|feel\ free|(?:i\ )?hope\ (?:this|that)\ (?:helps|answers)|happy\ to
    |if\ you(?:['’]d|\ would)?\ (?:like|want|need),\ i
    |(?:let\ me|i\ can|i['’]ll|i\ will)\ (?:also\ |now\ |first\ )?
        (?:help|look|(?:re)?search|check|dig|expand|summari[sz]e|write|gather|create|compile|start|begin)
    |i(?:['’]d\ be|['’]m)\ (?:happy|glad))\b[^\d:]{0,100}:?
    |(?:sure|certainly|of\ course|(?:great|good)\ question)\W*
    |(?:here\ (?:is|are)|here['’]s|below\ (?:is|are))
        \ (?:what\ (?:i|the\ sources)|an?\ (?:\w+\ )?(?:summary|overview))\b\D*"""
)
_NAMES = r"(?:(?:\p{Lu}[\p{L}.'’-]*+|and|for|in|of|the|de|van|von|[&/|,;©·–—-]|\d{4}|¤)\ *+)++"
_ROLE = r"(?:(?:staff|senior|chief|special|\p{L}+)\ )?(?:writer|reporter|correspondent|editor)"
# Matched against the line with its dates blanked.
_CREDIT = regex.compile(
    rf"""(?x)\(?(?:(?i:(?:(?:additional\ )?(?:reporting|editing|writing|written|edited|words|story
        |photos?|photographs?|pictures?|illustrations?|graphics?)\ )?by
    |(?:photos?|photographs?|pictures?|images?|illustration|graphic|credit|author|byline)(?:\ credit)?\ ?:
    |copyright|©)\ *{_NAMES}(?i:{_ROLE}[ ,|]*+(?-i:{_NAMES})?)?)++(?i:\.?\ all\ rights\ reserved)?\.?\)?
    |\(?(?:फ़?ोटो|तस्वीर|चित्र|साभार|लेखक|रिपोर्ट|संपादन)\ ?:(?:\ ?[^\s।\d]++){{1,5}}"""
)
_DATE_LINE = regex.compile(
    r"""(?ix)(?:(?:report\ |last\ |first\ )?(?:date|generated|prepared|compiled|updated|published|posted
    |प्रकाशित|अपडेट)(?:\ on)?:?|(?-i:\p{Lu}[\p{L}.]*+(?:\ \p{Lu}[\p{L}.]*+){0,2}),|\p{L}{3,6}day)?
    [ ,]*+¤(?:[ ,|·–-]|at|\d\d?[:.]\d\d|[ap]\.?m\.?|(?-i:[A-Z]{2,4}))*+\.?"""
)
_EVENT = regex.compile(
    r"(?i)(?<=\w )(?:\w{2,}ed|wins?|won|lost|loses|falls?|fell|rises?|rose"
    r"|dies|quits|fails|dead|went|took|paid|sold)\b"
)


def is_claim(statement: Statement) -> bool:
    text = statement.text
    if not words(text):
        return False
    if text.endswith(("?", "？")):
        # "Why did the mayor take $2m?" says that he did.
        return not statement.is_heading and any(
            figure.value > 10 and not figure.is_time for figure in Wording(text, "en").figures
        )
    if len(text) < 200 and _is_credit(blanked(text, dates(text))):
        return is_bare_date(text) and (text.endswith(".") or statement.before.endswith(":"))
    # A few words that lead to a list say nothing by themselves.
    if (
        text.endswith(":")
        and len(words(text)) <= 6
        and not (regex.search(r"\d", text) or _EVENT.search(text))
    ):
        return False
    is_about_the_work = _NOT_FOUND.search(text) or _CHATTER.fullmatch(text)
    return not is_about_the_work or _TURNS_TO_A_CLAIM.search(text) is not None


def is_bare_date(text: str) -> bool:
    return [mention.text for mention in dates(text)] == [text.rstrip(".")]


def states_something(title: str) -> bool:
    """Whether a heading or a lead-in may be more than a label. In doubt it is, and the judge decides."""
    return len(words(title)) > 2 or bool(regex.search(r"\d", title) or _EVENT.search(title))


def _is_credit(line: str) -> bool:
    return bool(_CREDIT.fullmatch(line) or _DATE_LINE.fullmatch(line))
