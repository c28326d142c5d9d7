"""The reader on its own: one page or file, cut to what bears on a query."""

from datetime import date

from pydantic import BaseModel

from agent.research.untrusted import over
from tools.text.passages import digest
from tools.types import Document


class Reading(BaseModel):
    url: str
    title: str
    published: date | None
    text: str


async def reading_of(document: Document, query: str | None, max_chars: int | None) -> Reading:
    """The whole text, unless a query or a length is given."""
    text = document.text
    if query or (max_chars and len(text) > max_chars):
        text = await over([document], digest, document, query or "", max_chars or 3000)
    return Reading(url=document.url, title=document.title, published=document.published, text=text)
