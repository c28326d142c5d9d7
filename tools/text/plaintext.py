"""Keeping other people's text as text."""

import re

# Control characters, lone surrogates and non-characters break XML; overrides reorder what follows them.
_UNPRINTABLE = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f\u202d\u202e\ud800-\udfff\ufeff\ufffe\uffff]")
_PAGE_BREAK = re.compile("[\x0b\x0c\x85]")
_INLINE_MARKUP = re.compile(r"[\\`*\[\]|~]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w{1,32};)|(?<= )#(?=#*$)")
_TAG_START = re.compile(r"<(?!\s)")
_BLOCK_MARKUP = re.compile(r"^(?:\d{1,9}(?=[.)](?: |$))|(?=[#>=:+-]))")


def printable(text: str) -> str:
    """The text without the characters that a terminal obeys or a document cannot hold."""
    return _UNPRINTABLE.sub("", _PAGE_BREAK.sub(" ", text))


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def escape_markdown(text: str) -> str:
    """One line of Markdown that shows `text` literally, in a paragraph, heading, link label or cell."""
    return escape_line_start(escape_inline(one_line(text)))


def escape_inline(text: str) -> str:
    # An entity, because some renderers do not honour a backslash before "<".
    return _TAG_START.sub("&lt;", _INLINE_MARKUP.sub(r"\\\g<0>", text))


def escape_line_start(line: str) -> str:
    return _BLOCK_MARKUP.sub(r"\g<0>\\", line)


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"
