"""The words that deny what a sentence says."""

import regex

# "Not only", "No. 4" and "no 5" deny nothing.
NEGATION = regex.compile(
    r"(?i)\b(?:not(?! only| just| until)|no(?!\.| [0-9])|never|cannot|neither|nor|none|नहीं)\b|n['’]t\b"
)
