"""The page behind a share link: the answer and its evidence, and nothing that its owner said or changed."""

from agent.export.document import compose
from agent.export.html import to_html
from agent.schema.evidence import Evidence
from agent.schema.request import INPUT_NAMES
from agent.schema.result import Result
from tools.types import OWN_DOCUMENT_SCHEME


def share_notice(result: Result) -> str:
    """What its owner should know first."""
    is_draft = INPUT_NAMES[result.mode] == "draft"
    has_files = any(info.url.startswith(OWN_DOCUMENT_SCHEME) for info in result.documents)
    shown = "your whole draft" if is_draft else "your question and this answer"
    sentences = [
        f"Anyone with the link can read {shown}, with each verdict and its evidence.",
        "Of your files it shows only the names and the quoted passages." * has_files,
        "Your context, notes and earlier wordings stay private, and you can revoke the link.",
    ]
    return " ".join(filter(None, sentences))


def shared_page(result: Result) -> str:
    claims = [
        claim.model_copy(update={"suggestion": None, "dismissed": None if claim.dismissed is None else ""})
        for claim in result.claims
    ]
    public = result.model_copy(update={"claims": claims, "revisions": []})
    return to_html(compose(public, Evidence(), is_shared=True))
