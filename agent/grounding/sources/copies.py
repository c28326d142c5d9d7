"""A draft is no evidence for itself, wherever it has been published."""

from collections.abc import Sequence

from agent.grounding.claims.statement import Statement
from agent.grounding.values.figures import figures
from tools.text.reprints import is_reprint
from tools.text.words import terms, words
from tools.types import OWN_DOCUMENT_SCHEME, Document
from tools.urls import canonical

_WHOLE_ARTICLE_STATEMENTS = 3
# A draft shorter than this can share most of its words with a true source.
_SHORT_WORDS = 60
_SHARED_TERMS = 0.6


def copies_of(
    found: Sequence[Statement], documents: Sequence[Document], given_urls: Sequence[str]
) -> set[int]:
    """The places in `documents` of the draft's reprints, and of snippets of them."""
    draft = " ".join(statement.text for statement in found)
    chosen = {canonical(url) for url in (*given_urls, *(url for each in found for url in each.urls))}

    is_short = len(words(draft)) < _SHORT_WORDS
    alike = {
        canonical(each.url) for each in documents if not each.is_snippet and is_reprint(draft, each.text)
    }

    def is_copy(document: Document) -> bool:
        # Where the whole page has the draft's words too, it decides for its snippets.
        if (document.is_snippet and canonical(document.url) in alike) or not is_reprint(draft, document.text):
            return False
        if is_short and not _repeats(document, found):
            return False
        addresses = map(canonical, (document.url, *document.aliases))
        if chosen.isdisjoint(addresses) and not document.url.startswith(OWN_DOCUMENT_SCHEME):
            return True
        # A draft may follow its writer's own source closely. It is that source only if it is all of it.
        wording = " ".join(words(document.text))
        is_whole = len(found) >= _WHOLE_ARTICLE_STATEMENTS and 2 * len(draft) > len(wording)
        return (
            is_whole
            and not document.is_snippet
            and all(" ".join(words(each.text)) in wording for each in found)
        )

    copies = {number for number, document in enumerate(documents) if is_copy(document)}
    pages = {canonical(documents[number].url) for number in copies if not documents[number].is_snippet}
    return copies | {number for number, document in enumerate(documents) if canonical(document.url) in pages}


def _repeats(document: Document, found: Sequence[Statement]) -> bool:
    """One sentence in common is one fact in common, and a text with other figures is another text."""
    if len(found) < 2:
        return False
    ours = {figure.value for each in found for figure in figures(each.text)}
    theirs = {figure.value for figure in figures(document.text)}
    if document.is_snippet:
        return theirs <= ours
    held, wanted = set(terms(document.text)), (set(terms(each.text)) for each in found)
    return ours <= theirs and all(len(each & held) >= _SHARED_TERMS * len(each) for each in wanted)
