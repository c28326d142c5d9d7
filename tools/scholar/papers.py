"""What is known of a paper. Light to import."""

from tools.types import Paper, Value


class Standing(Value):
    """What the services say of a DOI."""

    paper: Paper | None = None
    # True only if the DOI system itself says that there is no such DOI.
    is_unregistered: bool = False
    # Why the look-up failed, if it did.
    problem: str | None = None


def combined(*papers: Paper) -> Paper:
    """Each field from the first paper that has it, so that a retraction known to any of them holds."""
    fields = {name: [getattr(paper, name) for paper in papers] for name in Paper.model_fields}
    return Paper(**{name: next(filter(None, values), values[0]) for name, values in fields.items()})
