"""A text with its claims, which keep their places however it is cut, joined or edited."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

from agent.annotations.edits import Edit, Shift, apply
from agent.annotations.marks import marked
from agent.schema.result import Claim, Revision


@dataclass(frozen=True)
class CheckedText:
    # Markdown with its links, and without marks.
    text: str
    claims: tuple[Claim, ...] = ()
    # The retrieved documents that it rests on, in order.
    sources: tuple[str, ...] = ()
    # Each names its claim by the id that the claim has here.
    revisions: tuple[Revision, ...] = ()

    @property
    def marked(self) -> str:
        return marked(self.text, self.claims)

    def edited(self, edits: Iterable[Edit]) -> "CheckedText":
        edits = list(edits)
        shift = Shift(edits)
        claims = tuple(moved(claim, shift.start, shift.end) for claim in self.claims)
        return replace(self, text=apply(self.text, edits), claims=claims)

    def stripped(self) -> "CheckedText":
        return self[len(self.text) - len(self.text.lstrip()) : len(self.text.rstrip())]

    def __getitem__(self, part: slice) -> "CheckedText":
        """That part of the text, with the claims that end in it."""
        start, end, _ = part.indices(len(self.text))
        inside = (claim for claim in self.claims if start < claim.end <= end)
        claims = tuple(moved(claim, lambda position: max(0, position - start)) for claim in inside)
        return replace(self, text=self.text[part], claims=claims)


def joined(pieces: Iterable[CheckedText | str], separator: str = "") -> CheckedText:
    """A plain string is code's own wording, and holds no claim."""
    parts = [CheckedText(piece) if isinstance(piece, str) else piece for piece in pieces]
    claims, offset = [], 0
    for part in parts:
        claims += [moved(claim, offset.__add__) for claim in part.claims]
        offset += len(part.text) + len(separator)
    sources = dict.fromkeys(url for part in parts for url in part.sources)
    revisions = dict.fromkeys(revision for part in parts for revision in part.revisions)
    return CheckedText(
        separator.join(part.text for part in parts), tuple(claims), tuple(sources), tuple(revisions)
    )


def moved(claim: Claim, start: Callable[[int], int], end: Callable[[int], int] | None = None) -> Claim:
    inner = {name: _inner(span, start) for name in ("fault", "added") if (span := getattr(claim, name))}
    return claim.model_copy(update={"start": start(claim.start), "end": (end or start)(claim.end), **inner})


def _inner(span: tuple[int, int], move: Callable[[int], int]) -> tuple[int, int] | None:
    """None once the span itself has been edited."""
    first, last = move(span[0]), move(span[1] - 1)
    return (first, last + 1) if last + 1 - first == span[1] - span[0] else None
