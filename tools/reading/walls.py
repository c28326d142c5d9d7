"""Pages that answer 200 but stand in front of the content."""

import re
from typing import Any

from tools.errors import ToolError

# An article about bot checks or cookies is longer than the thing itself.
_MAX_WALL_CHARS = 2_000
BOT_CHECK = "The site showed a bot check instead of the page."
NEEDS_SCRIPTS = "The page needs JavaScript to show its text."
_SIGNS = {
    BOT_CHECK: [
        r"^(?:just a moment|attention required|access denied|pardon our interruption)\W*(?:cloudflare)?$",
        r"^(?:security check|robot check|client challenge|request rejected|403 forbidden)\W*$",
        r"checking (?:your browser|if the site connection)",
        r"(?:verify|verifying|confirm|prove|sure) (?:that )?you(?: are|['’]re) (?:a )?(?:human|not a \w*bot)",
        r"are you a (?:robot|human)\?|unusual (?:traffic|activity) from your",
        r"(?:complete|solve) the (?:captcha|security check)|press (?:&|and) hold to confirm",
        r"enable javascript and cookies to continue|incapsula incident",
        r"you(?: have|['’]ve) been blocked|you don['’]t have permission to access",
    ],
    NEEDS_SCRIPTS: [
        r"(?:^|please |you need to |you must )(?:enable|turn on|activate) (?:javascript|js)\b",
        r"javascript (?:is|must be) (?:required|disabled|not available|enabled)|without javascript enabled",
        r"this (?:site|website|page|app|application) (?:requires|needs) javascript",
        r"^loading\W*$",
    ],
    "The site showed a cookie consent page instead of the page.": [
        r"^(?:before you continue|bevor sie (?:zu|fortfahren)|avant d['’]accéder à)",
        r"^(?:we (?:value|care about) your privacy|your privacy choices)",
        r"\bwe(?: and our partners)? use cookies\b|accept all cookies",
    ],
    "The site asks for a login or a subscription.": [
        r"(?:sign in|log in|subscribe|register) to (?:continue|read|view|keep reading)",
    ],
    "The site says that the page does not exist.": [
        r"^(?:error )?(?:404\W*)?(?:page )?not found\b\W*(?:$|[-|–])",
    ],
}
_WALLS = {message: re.compile("|".join(signs), re.I | re.M) for message, signs in _SIGNS.items()}
_TO_THE_VISITOR = re.compile(
    r"\b(?:you|your|we|our|please|sie|vous|cookies?|javascript|browser|ray id|cloudflare|ads)\b", re.I
)
# What the common bot checks put in their own pages, in every language, and in no page that they let through.
_CHALLENGE_MARKUP = """//script[@id='anubis_challenge' or contains(@src, '/.within.website/x/cmd/anubis/')
    or contains(@src, 'captcha-delivery.com/') or contains(@src, '/_fs-ch-')
    or contains(@src, '/.well-known/ddos-guard/js-challenge')]
    | //img[contains(@src, '/.within.website/x/cmd/anubis/')]
    | //iframe[contains(@src, '/_Incapsula_Resource')]
    | //*[@id='challenge-error-text' or @id='px-captcha']"""


def refuse_if_challenge(root: Any) -> None:
    """By its markup, as a bot check can explain itself at length and in the visitor's language."""
    if root.xpath(_CHALLENGE_MARKUP):
        shown = root.xpath("//body//text()[not(ancestor::script or ancestor::style)]")
        if sum(len(text.strip()) for text in shown) <= 2 * _MAX_WALL_CHARS:
            raise ToolError("unreadable", BOT_CHECK)


def refuse_if_wall(title: str, text: str) -> None:
    if len(text) > _MAX_WALL_CHARS:
        return
    lines = [line.lstrip("#- ") for line in text.split("\n") if line]
    headline = f"{title}\n{lines[0]}" if text.startswith("#") else title
    for message, wall in _WALLS.items():
        signs = sum(bool(wall.search(line)) for line in {title, *lines})
        content = signs and sum(len(line) for line in lines if _is_content(line, wall))
        # The more signs of a wall, the more other text it takes to believe that this is a page.
        if signs and content < (1 if signs == 1 and not wall.search(headline) else 300):
            raise ToolError("unreadable", message)


def _is_content(line: str, wall: re.Pattern[str]) -> bool:
    """A real sentence. A wall only talks to its visitor."""
    return len(line) > 30 and not wall.search(line) and not _TO_THE_VISITOR.search(line)
