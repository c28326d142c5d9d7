"""`--fail-on flagged`: an exit status that a pipeline can trust."""

from typing import Annotated

from typer import BadParameter, Option

from agent.frontends.cli import console
from agent.schema.result import USEFUL, Result
from tools.text.plaintext import counted

NOT_PASSED = 3


def _known(value: str | None) -> str | None:
    if value is not None and value.strip().lower() != "flagged":
        raise BadParameter("It must be: flagged.")
    return value


FailOn = Annotated[
    str | None,
    Option(
        metavar="flagged",
        callback=_known,
        help="Exit 3 if any claim is flagged or unchecked, the judge failed or the answer is partial.",
    ),
]


def exit_status(result: Result, fail_on: str | None) -> int:
    if result.status not in USEFUL:
        return console.FAILED
    if not fail_on or not (reasons := _reasons(result)):
        return 0
    console.say(f"Did not pass: {'; '.join(reasons)}.")
    return NOT_PASSED


def _reasons(result: Result) -> list[str]:
    flagged = sum(claim.is_flagged for claim in result.claims)
    unchecked = sum(claim.verdict == "unchecked" for claim in result.claims)
    reasons = {
        counted(flagged, "flagged claim"): flagged,
        counted(unchecked, "unchecked claim"): unchecked,
        "the judge failed": result.judge_failed,
        "the answer is partial": result.status == "partial",
    }
    return [reason for reason, holds in reasons.items() if holds]
