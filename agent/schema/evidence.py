"""What one run retrieved and computed: the only things a claim may rest on."""

from pydantic import BaseModel

from tools.types import OWN_DOCUMENT_SCHEME, Calculation, Document
from tools.urls import canonical

# How the article being worked on is cited.
ORIGINAL_URL = f"{OWN_DOCUMENT_SCHEME}original"


class Evidence(BaseModel):
    # One address can have both a page and snippets: a snippet may say what the page's main text omits.
    documents: list[Document] = []
    calculations: list[Calculation] = []
    # Why each address could not be read. Kept to explain, never to support.
    failures: dict[str, str] = {}

    def add(self, document: Document) -> None:
        known = [held for held in self.at(document.url) if held.is_snippet == document.is_snippet]
        same = next((held for held in known if held.text == document.text), None)
        if same is None:
            self.documents.append(document)
        elif aliases := tuple(url for url in document.aliases if url not in same.aliases):
            self.documents[self.documents.index(same)] = same.model_copy(
                update={"aliases": same.aliases + aliases}
            )

    def snapshot(self) -> "Evidence":
        held = {"documents": [*self.documents], "calculations": [*self.calculations]}
        return self.model_copy(update=held | {"failures": {**self.failures}})

    def at(self, url: str) -> list[Document]:
        """Everything retrieved from an address, whole pages first."""
        key = canonical(url)
        found = [held for held in self.documents if key in map(canonical, (held.url, *held.aliases))]
        return sorted(found, key=lambda held: held.is_snippet)

    def page(self, url: str) -> Document | None:
        return next((held for held in self.at(url) if not held.is_snippet), None)

    def failure_at(self, url: str) -> str | None:
        key = canonical(url)
        return next((why for failed, why in self.failures.items() if canonical(failed) == key), None)
