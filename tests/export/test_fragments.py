from aiohttp.web import Response
from playwright.sync_api import sync_playwright

from agent.export.receipts import passage_url
from tests.servers.pages import Pages

PASSAGE = "The bridge, opened in 1994 by the harbour board, carries 42,000 vehicles a day."
IN_VIEW = "() => Math.abs(document.getElementById('passage').getBoundingClientRect().top) < innerHeight"


def test_a_link_reaches_its_passage_past_footnote_marks(chromium_path):
    words, mark = PASSAGE.split(), "<sup><a href='#n'>[4]</a></sup>"
    marked = [PASSAGE.replace(", ", f",{mark} ")]
    marked += [f"{' '.join(words[:after])}{mark} {' '.join(words[after:])}" for after in (1, 5, 8, 11)]
    gap = '<div style="height: 4000px"></div>'

    async def article(request):
        body = f"<p>The bridge is long.</p>{gap}<p id='passage'>{marked[int(request.query['n'])]}</p>{gap}"
        return Response(text=body, content_type="text/html")

    with Pages() as site, sync_playwright() as playwright:
        url, page = (
            site.route("/", article),
            playwright.chromium.launch(executable_path=chromium_path).new_page(),
        )
        for number in range(len(marked)):
            page.goto(passage_url(f"{url}?n={number}", PASSAGE))
            assert page.wait_for_function(IN_VIEW, timeout=20_000).json_value()
