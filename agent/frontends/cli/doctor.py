"""`groundwire doctor`: try each part for real, and say what is wrong."""

import json
import platform
from dataclasses import asdict
from typing import Annotated

from typer import Exit, Option

from agent.frontends.cli import console
from agent.frontends.cli.trials.finding import Finding
from agent.version import VERSION

# Those that speak to outside services, whose changes are the likeliest cause of a failure.
_LIBRARIES = ("aiohttp", "ddgs", "googlenewsdecoder", "openai")


def doctor(
    as_json: Annotated[
        bool, Option("--json", help="Print a report with no keys in it, for a bug report.")
    ] = False,
) -> None:
    """Try the models, search, fetching, the scholarly services and storage, and say what is wrong."""
    from agent.frontends.cli.trials.everything import try_everything

    findings = console.with_services(try_everything)
    is_healthy = all(finding.outcome != "fail" for finding in findings)
    print(_report(findings, is_healthy) if as_json else _table(findings))
    raise Exit(0 if is_healthy else console.FAILED)


def _table(findings: list[Finding]) -> str:
    width, lines = max(len(finding.name) for finding in findings), []
    for each in findings:
        lead = f"{'FAIL' if each.outcome == 'fail' else each.outcome:4}  {each.part:8} {each.name:{width}}  "
        lines.append(lead + each.detail)
        if each.remedy:
            lines.append(f"{'Remedy: ':>{len(lead)}}{each.remedy}")
    return "\n".join(lines)


def _report(findings: list[Finding], is_healthy: bool) -> str:
    from importlib.metadata import version

    report = {
        "healthy": is_healthy,
        "version": VERSION,
        "python": platform.python_version(),
        "platform": platform.platform(),
        "libraries": {name: version(name) for name in _LIBRARIES},
        "findings": list(map(asdict, findings)),
    }
    return json.dumps(report, indent=2, ensure_ascii=False)
