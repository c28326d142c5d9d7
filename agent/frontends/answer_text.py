"""A result as one text, for clients that have no place for a tally or warnings of their own."""

from agent.export.markdown import to_markdown
from agent.export.reading import change_blocks, reading_text, repairs, tally
from agent.schema.result import Result
from tools.text.plaintext import escape_markdown


def answer_text(result: Result) -> str:
    above, *below = notices(result)
    return "\n\n".join(filter(None, [above, reading_text(result), *below]))


def notices(result: Result) -> list[str]:
    """The tally, then what was changed, then the warnings. Any may be empty."""
    # Flagged claims are marked where they stand; these two kinds would otherwise pass for supported.
    has_unmarked_doubts = any(claim.verdict in ("weak", "unchecked") for claim in result.claims)
    return [
        f"*{tally(result.claims)}*" if has_unmarked_doubts else "",
        repairs(result),
        to_markdown(change_blocks(result)),
        *(f"> Warning: {escape_markdown(warning)}" for warning in result.warnings),
    ]
