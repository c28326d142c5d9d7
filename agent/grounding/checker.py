"""The one way in: a text and its evidence go in, and verdicts and the text to show come out."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property, partial

from agent.evidence import Evidence
from agent.grounding.assertion import Assertion, Setting
from agent.grounding.attribution import BACKED, Attribution, Attributor
from agent.grounding.cleaning import clean
from agent.grounding.coverage import SHORT_OF_SUPPORT
from agent.grounding.findings import Finding, marked, rests_on, to_claim
from agent.grounding.language import language_of
from agent.grounding.library import Library
from agent.grounding.links import find_links
from agent.grounding.rules import Assessment, Background
from agent.grounding.sources import Stated
from agent.grounding.statements import Statement, statements
from agent.result import FLAGGED, Claim
from tools.reprints import is_reprint
from tools.types import Document
from tools.urls import canonical
from tools.words import terms, words

_ONLY_NAMED = "the source names this, but the rules cannot tell whether it answers the question"
_MOST_PASSES = 4
_EARLIER_FIGURES = 6
_WHOLE_ARTICLE_STATEMENTS = 3


@dataclass(frozen=True)
class Checked:
    # The cleaned text without marks, which the findings' offsets refer to.
    text: str
    findings: tuple[Finding, ...]
    library: Library
    draft: bool

    @property
    def claims(self) -> list[Claim]:
        return [finding.claim.model_copy(deep=True) for finding in self.findings]

    @cached_property
    def markdown(self) -> str:
        return marked(self.text, self.findings, draft=self.draft)

    @property
    def cited_urls(self) -> list[str]:
        """The retrieved documents that the text rests on, in order."""
        sources = [source for each in self.findings for source in (*each.cited, *rests_on(each))]
        sources += self.library.at(link.url for link in find_links(self.markdown, {}) if link.url)
        # A translation often has no links, and rests on wherever its figures were found.
        assessments = [each.attribution.assessment for each in self.findings]
        sources += [
            stated.sentence.source for each in assessments if each.is_translated for stated in each.backed
        ]
        return list(dict.fromkeys(source.document.url for source in sources))

    @property
    def unread_urls(self) -> list[str]:
        """Pages seen only as snippets that doubtful claims cite, those of flagged claims first."""
        doubtful = [each for each in self.findings if each.claim.verdict in (*FLAGGED, "unchecked", "weak")]
        doubtful.sort(key=lambda finding: finding.claim.verdict == "weak")
        urls = [source.document.url for each in doubtful for source in each.cited]
        urls += [each.claim.source_url for each in doubtful if each.claim.source_url and not each.cited]
        return [url for url in dict.fromkeys(urls) if not _was_read(url, self.library)]


def check_text(
    markdown: str,
    evidence: Evidence,
    *,
    today: date,
    question: str = "",
    draft: bool = False,
    own_urls: Collection[str] = (),
) -> Checked:
    """Rule on every claim. With `draft`, the text is the user's: its links and layout stay as they are."""
    shown = {canonical(url): url for url in own_urls}
    shown |= {canonical(url): held.url for held in evidence.documents for url in held.aliases}
    shown |= {canonical(held.url): held.url for held in evidence.documents}
    cleaned = partial(clean, resolve=lambda url: shown.get(canonical(url)), draft=draft)
    text = cleaned(markdown)
    found = statements(text)
    library = Library(_without_copies(evidence.documents, found) if draft else evidence.documents)
    language = language_of(" ".join(statement.text for statement in found))
    examiner = _Examiner(evidence, library, Setting(today, library, question, language), draft)
    # An added link also covers the sentences before it, so go on until checking again would change nothing.
    for passes_left in reversed(range(_MOST_PASSES)):
        findings = examiner.examine(found)
        linked = marked(text, findings, draft=draft, with_marks=False)
        if linked == text or not passes_left:
            break
        # Taking a link out can change what is code, and so lay bare a link that was not one before.
        text = cleaned(linked)
        found = statements(text)
    return Checked(text, findings, library, draft)


class _Examiner:
    def __init__(self, evidence: Evidence, library: Library, setting: Setting, draft: bool) -> None:
        self._library = library
        self._setting = setting
        self._draft = draft
        self._calculations = evidence.calculations
        self._failures = {canonical(url): why for url, why in evidence.failures.items()}
        self._retrieved = {canonical(url) for held in evidence.documents for url in (held.url, *held.aliases)}
        self._attributors: dict[tuple[object, ...], Attributor] = {}

    def examine(self, found: Sequence[Statement]) -> tuple[Finding, ...]:
        findings = []
        earlier: tuple[Stated, ...] = ()
        for statement in found:
            cited = self._library.at(statement.urls)
            attribution = self._attributor(statement, earlier).attribute(cited)
            if why := self._why_unread(statement, attribution.assessment):
                attribution = Attribution(Assessment("unchecked", why))
            asked = self._setting.question if len(found) == 1 and self._is_bare_name(statement) else ""
            if asked and attribution.assessment.verdict == "supported":
                attribution = Attribution(
                    replace(
                        attribution.assessment, verdict="weak", reason=_ONLY_NAMED, score=SHORT_OF_SUPPORT
                    )
                )
            earlier = tuple(dict.fromkeys((*attribution.assessment.backed, *earlier)))[:_EARLIER_FIGURES]
            findings.append(
                Finding(statement, to_claim(statement.text, attribution, cited), attribution, cited, asked)
            )
        return tuple(findings)

    def _is_bare_name(self, statement: Statement) -> bool:
        """Finding such an answer on a page does not show that it answers the question."""
        assertion = Assertion(statement.text, self._setting)
        is_named = all(word.istitle() for word in statement.text.split() if terms(word))
        return assertion.is_fragment and is_named and not (assertion.figures or assertion.dates)

    def _attributor(self, statement: Statement, earlier: tuple[Stated, ...]) -> Attributor:
        key = (statement.text, statement.labels, earlier)
        if key not in self._attributors:
            assertion = Assertion(statement.text, self._setting, labels=statement.labels)
            background = Background(earlier, self._calculations, self._library.sources)
            self._attributors[key] = Attributor(assertion, self._library, background)
        return self._attributors[key]

    def _why_unread(self, statement: Statement, assessment: Assessment) -> str:
        """Empty unless the claim's own link might have borne it out, had it been read."""
        if assessment.verdict in (*BACKED, "analysis"):
            return ""
        if assessment.verdict == "contradicted" and self._library.at(statement.urls):
            return ""
        for url in statement.urls:
            is_glimpsed = self._draft and self._library.at([url]) and not _was_read(url, self._library)
            if is_glimpsed or canonical(url) not in self._retrieved:
                why = self._failures.get(canonical(url))
                return f"its source could not be read: {why}" if why else "its source was not read"
        return ""


def _was_read(url: str, library: Library) -> bool:
    return any(not source.document.is_snippet for source in library.at([url]))


def _without_copies(documents: Sequence[Document], found: Sequence[Statement]) -> list[Document]:
    """Leave out the draft itself and its reprints, and snippets of either."""
    draft = " ".join(statement.text for statement in found)
    linked = {canonical(url) for statement in found for url in statement.urls}

    def is_copy(document: Document) -> bool:
        if not is_reprint(draft, document.text):
            return False
        if linked.isdisjoint(map(canonical, (document.url, *document.aliases))):
            return True
        # A draft may follow a page that it cites closely. It is that page only if nothing at all is new.
        wording = " ".join(words(document.text))
        is_whole = len(found) >= _WHOLE_ARTICLE_STATEMENTS and 2 * len(draft) > len(wording)
        return is_whole and all(" ".join(words(each.text)) in wording for each in found)

    copies = [document for document in documents if is_copy(document)]
    pages = {canonical(copy.url) for copy in copies if not copy.is_snippet}
    return [each for each in documents if each not in copies and canonical(each.url) not in pages]
