"""PowerPoint presentations, with the speaker's notes."""

from typing import Any

from tools.reading.office.drawings import Part
from tools.reading.office.package import Package
from tools.reading.parsed import Parsed, Writer, located, numbered

_FURNITURE = ("sldNum", "dt", "sldImg", "hdr")
_TITLES = ("title", "ctrTitle")


def read_pptx(package: Package, keep_links: bool) -> Parsed:
    links: list[tuple[str, str]] = []
    writer, titles, pictured = Writer(), [], []
    deck = Part(package, package.main_part, links, keep_links)
    # The list gives the order; the parts' names do not.
    for number, entry in enumerate(deck.root.iterfind("{*}sldIdLst/{*}sldId"), 1):
        slide = Part(package, deck.target(entry), links, keep_links)
        titles.append(" ".join(_blocks(slide, titles=True)))
        hidden = " (hidden slide)" if slide.root.get("show") in ("0", "false") else ""
        body = _blocks(slide)
        writer.add("\n\n".join([f"## {titles[-1] or 'Slide'}{hidden}", *body]), f"slide {number}")
        for name in package.related(slide.name, "notesSlide"):
            if notes := _blocks(Part(package, name, links, keep_links)):
                writer.add("\n".join(["Speaker's notes:", *notes]), f"slide {number}, notes")
        if not body and slide.root.find(".//{*}pic") is not None:
            pictured.append(number)
    return Parsed(
        writer.text,
        next(iter(titles), "") or package.title,
        places=tuple(writer.places),
        links=located(writer.text, links),
        warnings=(f"Pictures on {numbered('slide', pictured)} were not read.",) if pictured else (),
    )


def _blocks(part: Part, *, titles: bool = False) -> list[str]:
    shapes = part.root.iterfind("{*}cSld/{*}spTree/*")
    chosen = [
        shape for shape in shapes if _role(shape) not in _FURNITURE and (_role(shape) in _TITLES) == titles
    ]
    return list(filter(None, (block for shape in chosen for block in part.drawn_blocks(shape))))


def _role(shape: Any) -> str:
    holder = shape.find("*/{*}nvPr/{*}ph")
    return "" if holder is None else str(holder.get("type", ""))
