"""Pages that answer 200 but stand in front of the content."""

import re

from tools.errors import ToolError

# An article about bot checks or cookies is longer than the thing itself.
_MAX_WALL_CHARS = 1_500
_BOT_CHECK = "The site showed a bot check instead of the page."
_NEEDS_SCRIPTS = "The page needs JavaScript to show its text."
_WALLS = [
    (
        _BOT_CHECK,
        r"^(?:just a moment|attention required|access denied|pardon our interruption|security check|robot check"
        r"|client challenge|request rejected|403 forbidden)\W*(?:cloudflare)?$|checking (?:your browser|if the site connection)"
        r"|(?:verify(?:ing)?|confirm|prove|make sure|making sure) (?:that )?you(?: are|'re|’re) (?:a human|human|not a (?:ro)?bot)"
        r"|are you a (?:robot|human)\?|unusual (?:traffic|activity) from your|(?:complete|solve) the (?:captcha|security check)"
        r"|enable javascript and cookies to continue|press (?:&|and) hold to confirm|incapsula incident"
        r"|you(?: have|'ve) been blocked|you don't have permission to access",
    ),
    (
        "The site showed a cookie consent page instead of the page.",
        r"^before you continue|^bevor sie (?:zu|fortfahren)|^avant d'accéder à|^we (?:value|care about) your privacy"
        r"|^your privacy choices|\bwe(?: and our partners)? use cookies\b|accept all cookies",
    ),
    (
        _NEEDS_SCRIPTS,
        r"(?:please|you need to|you must) (?:enable|turn on|activate) (?:javascript|js)\b|^loading\W*$"
        r"|javascript (?:is|must be) (?:required|disabled|not available|enabled)|without javascript enabled"
        r"|this (?:site|website|page|app|application) (?:requires|needs) javascript|^enable javascript",
    ),
    (
        "The site asks for a login or a subscription.",
        r"(?:sign in|log in|subscribe|register) to (?:continue|read|view|keep reading)",
    ),
    (
        "The site says that the page does not exist.",
        r"^(?:error )?(?:404\W*)?(?:page )?not found\b\W*(?:$|[-|–])|^404$",
    ),
]
_PATTERNS = [(message, re.compile(pattern, re.IGNORECASE | re.MULTILINE)) for message, pattern in _WALLS]
_FIRST_PERSON = re.compile(
    r"\b(?:you|your|we|our|us|please|sie|vous|cookies?|javascript|browser|ray id)\b", re.I
)


def refuse_if_wall(title: str, text: str, has_scripts: bool) -> None:
    if len(text) > _MAX_WALL_CHARS:
        return
    lines = [line.lstrip("#- ") for line in text.split("\n") if line]
    for message, pattern in _PATTERNS:
        if pattern.search("\n".join([title, *lines])) and not _has_content(lines, pattern, title):
            raise ToolError("unreadable", message)
    if has_scripts and text.lstrip("# ") in ("", title) and len(text.split()) < 5:
        raise ToolError("unreadable", _NEEDS_SCRIPTS)


def _has_content(lines: list[str], wall: re.Pattern[str], title: str) -> bool:
    """Whether a real sentence stands beside the notice. A wall only talks to its visitor."""
    if wall.search(title):
        return False
    return any(len(line) > 50 and not wall.search(line) and not _FIRST_PERSON.search(line) for line in lines)
