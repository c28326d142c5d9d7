"""A result as one text, for clients that have no place for a tally or warnings of their own."""

from agent.export.reading import reading_text, tally
from agent.plaintext import escape_markdown
from agent.result import Result


def answer_text(result: Result) -> str:
    # Flagged claims are marked where they stand; these two kinds would otherwise pass for supported.
    has_unmarked_doubts = any(claim.verdict in ("weak", "unchecked") for claim in result.claims)
    above = [f"*{tally(result.claims)}*"] if has_unmarked_doubts else []
    below = [f"> Warning: {escape_markdown(warning)}" for warning in result.warnings]
    return "\n\n".join([*above, reading_text(result), *below])
