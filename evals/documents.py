"""Whether a true and a false claim about each small file get the right verdicts, with no judge.

python -m evals.documents --data DIR

DIR holds the files, and cases.jsonl with a "file", a "true" and a "false" claim on each line.
"""

import argparse
import asyncio
import mimetypes
import tempfile
from pathlib import Path

from aiohttp import web

from agent.research.pipeline import research
from agent.research.services import Services, open_services
from agent.schema.job import Job
from agent.schema.request import Request
from agent.schema.result import Claim
from agent.settings import load_settings
from evals.common import read_rows, serving

_FLAGGED = ("unsupported", "contradicted", "unchecked")
_PASSED = ("supported", "derived", "analysis")


async def _checked(services: Services, claim: str, url: str) -> Claim:
    request = Request(mode="check", text=f"{claim[:-1]} ([source]({url})).")
    return (await research(Job(request=request), services)).result.claims[0]


async def _measure(folder: Path) -> None:
    cases = read_rows(folder / "cases.jsonl")
    files = {case["file"]: (folder / case["file"]).read_bytes() for case in cases}

    async def serve(request: web.Request) -> web.Response:
        name = request.path[1:]
        return web.Response(body=files[name], content_type=mimetypes.guess_type(name)[0] or "text/plain")

    right = 0
    with tempfile.TemporaryDirectory() as data:
        async with serving(serve) as address:
            settings = dict.fromkeys(("LLM_PROVIDER", "GROUNDWIRE_SEARCH", "GROUNDWIRE_SCHOLAR"), "none")
            settings |= {
                "GROUNDWIRE_JUDGE": "none",
                "GROUNDWIRE_ARCHIVE": "false",
                "GROUNDWIRE_BROWSER": "true",
            }
            settings |= {"GROUNDWIRE_FETCH_ALLOW": address, "GROUNDWIRE_DATA_DIR": data}
            async with open_services(load_settings(settings)) as services:
                for case in cases:
                    url = f"http://{address}/{case['file']}"
                    true, false = [await _checked(services, case[kind], url) for kind in ("true", "false")]
                    is_right = (
                        true.verdict not in _FLAGGED and bool(true.passage) and false.verdict not in _PASSED
                    )
                    right += is_right
                    print(
                        f"{'right' if is_right else 'WRONG'} {case['file']}: {true.verdict}, {false.verdict}"
                    )
                    print(f"      {true.place or 'no place'}: {true.passage or true.reason!r}")
    print(f"{right} of {len(cases)} right. Read the passages to see that each shows its fact.")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--data", type=Path, required=True)
    asyncio.run(_measure(parser.parse_args().data))


if __name__ == "__main__":
    main()
