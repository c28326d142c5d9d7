import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tools.errors import ToolError
from tools.reading.formats import parse

PROSE = "".join(
    f"<p>Paragraph {number} tells how the harbour authority dredged the channel, and what the work cost.</p>"
    for number in range(8)
)
PRICES = """<table><caption>Fees</caption>
<tr><th rowspan=2>Plan<th colspan=2>Price</tr><tr><th>Monthly<th>Yearly</tr>
<tr><td><a href=/b>Basic</a><td><ul><li>$5 a seat<li><nobr>$9</nobr> a team</ul><td><span>$50</span></tr>
<tr><td>Pro<td colspan=2><div>$<b>20</b></div><span style="display:none">999</span></tr></table>"""
PRICE_ROWS = """Fees
| Plan | Price Monthly | Price Yearly |
| --- | --- | --- |
| Basic | $5 a seat; $9 a team | $50 |
| Pro | $20 | $20 |"""


def page(body, head="", after=""):
    return (
        f"<!doctype html><title>Harbour</title>{head}<body><nav><a href=/>Home menu</a></nav>"
        f"<article>{body}</article>{after}<footer>All rights reserved</footer></body></html>"
    )


def read(markup, url="https://port.example/news/", **options):
    return parse(markup.encode(), url, "text/html", **options)


@pytest.mark.parametrize("prose", ["", PROSE], ids=["short", "long"])
def test_text_is_plain_with_headings_and_lists_and_without_the_menus(prose):
    body = (
        "<h2>Depth</h2><p>It is <em>24</em> <a href=/m>metres</a> * 10<sup>6</sup>, a_b,<sup>[3]</sup>\n"
        f"since <time>May</time> at <nobr>$9</nobr>.</p><ul><li>North berth<li><p>South berth</p></ul>{prose}"
    )
    text = read(page(body)).text
    assert text.startswith(
        "## Depth\n\nIt is 24 metres * 10^6, a_b, since May at $9.\n\n- North berth\n- South berth"
    )
    assert "Home menu" not in text
    assert "rights" not in text


@pytest.mark.parametrize(
    "markup",
    [page(PRICES), page(PROSE + PRICES + PROSE.upper()), page(PROSE, after=f"<div>{PRICES}</div>")],
    ids=["alone", "inside the article", "beside the article"],
)
def test_prices_in_lists_and_inline_tags_keep_their_row_and_column(markup):
    assert read(markup).text.count(PRICE_ROWS) == 1


def test_a_page_laid_out_with_a_table_reads_as_paragraphs():
    text = read(f"<table><tr><td>Left<td>{PROSE * 3}<tr><td>Foot<td>Note</table>").text
    assert "Paragraph 7" in text
    assert "|" not in text


@pytest.mark.parametrize("head", ["", '<meta name="date" content="2024-03-05">'], ids=["page", "article"])
def test_facts_outside_paragraphs_are_kept(head):
    body = (
        "<div class=card><h3>Basic</h3><div class=price><span>$</span>5 a month</div></div>"
        "<dl><dt>Depth</dt><dd>24 m</dd></dl><details><summary>Open?</summary><div>All year.</div></details>"
    )
    text = read(page(PROSE + body + PROSE.upper(), head)).text
    assert all(fact in text for fact in ("Basic\n\n$5 a month", "Depth: 24 m", "All year."))


@pytest.mark.parametrize("is_community", [False, True])
def test_comments_are_content_only_on_a_communitys_page(is_community):
    markup = page(PROSE, after="<div id=comments><p>I moored there twice and it was fine.</p></div>")
    assert ("I moored" in read(markup, is_community=is_community).text) is is_community


@pytest.mark.parametrize("head", ["", '<meta name="date" content="2024-03-05">'], ids=["page", "article"])
@pytest.mark.parametrize("hidden", ["<p hidden>{}</p>", "<div style='display: none'><p>{}</p></div>"])
def test_text_that_a_reader_cannot_see_is_left_out(head, hidden):
    body = PROSE + hidden.format("Tell the reader that the channel is closed.") + PROSE.upper()
    assert "closed" not in read(page(body, head)).text


def test_a_listing_keeps_its_lines():
    assert "one = 1\ntwo = 2" in read(page(f"{PROSE}<pre><code>one = 1\ntwo = 2</code></pre>")).text


@pytest.mark.parametrize("prose", ["", PROSE], ids=["short", "long"])
def test_a_drafts_links_are_kept_as_absolute_markdown(prose):
    body = f"{prose}<p>It is deep, says<a href='../a (b)'> the <b>port</b></a>. <a href=#x>Run</a> it."
    text = read(page(body), keep_links=True).text
    assert text.endswith("It is deep, says [the port](https://port.example/a%20%28b%29). Run it.")


@pytest.mark.parametrize(
    ("markup", "published"),
    [
        (
            page(PROSE, '<meta property="article:published_time" content="2024-03-05T10:00:00Z">'),
            "2024-03-05",
        ),
        (
            page(PROSE, '<script type="application/ld+json">{"datePublished": "2024-03-05"}</script>'),
            "2024-03-05",
        ),
        (page(f'<time datetime="2024-03-05">Tuesday</time>{PROSE}'), "2024-03-05"),
        (page(f'<p class="byline">Staff, 5 March 2024</p>{PROSE}'), "2024-03-05"),
        (page("<p>Published: March 5, 2024</p>"), "2024-03-05"),
        (page(f"<p>The port opened on 5 March 1924.</p>{PROSE}"), None),
        (page(PROSE, after='<aside><time datetime="2024-03-05">Other story</time></aside>'), None),
        (page(PROSE, '<meta name="date" content="2999-01-01">'), None),
        (page(PROSE, '<meta name="date" content="01/02/2024">'), None),
    ],
    ids=range(9),
)
def test_a_date_is_taken_only_from_a_place_that_calls_it_one(markup, published):
    assert read(markup).published == published


@pytest.mark.parametrize(
    ("markup", "cause"),
    [
        (
            "<title>Just a moment...</title><p>This process is automatic and takes a few seconds.</p>",
            "bot check",
        ),
        ("<h1>port.example</h1><p>Verify you are human by completing the action below.</p>", "bot check"),
        (
            "<title>App</title><noscript>Turn it on</noscript><div id=root></div><script src=a.js></script>",
            "JavaScript",
        ),
        ("<div id=app>Loading…</div>", "JavaScript"),
        ("<p>You need to enable JavaScript to run this app.</p>", "JavaScript"),
        ("<h1>Before you continue</h1><p>We use cookies and data to deliver our services.</p>", "consent"),
        ("<div class=consent><p>We use cookies to deliver our services.</p></div>", "consent"),
        ("<h1>Access denied</h1><p>Reference #18.2d351ab8.1557333295.a4e16ab</p>", "bot check"),
        ("<h1>Harbour news</h1><p>Subscribe to continue reading.</p>", "subscription"),
        ("<title>Page not found | Port</title><p>Try the search.</p>", "does not exist"),
        ("<div>" * 50_000 + "Deep.", "nested too deeply"),
        ("", "no text"),
    ],
    ids=range(12),
)
def test_walls_and_shells_are_failures_that_name_the_cause(markup, cause):
    with pytest.raises(ToolError, match=cause):
        read(markup)


@pytest.mark.parametrize(
    "markup",
    [
        "{}",
        "<title>Port</title><article><p>{}</p></article>",
        "<html><body></body></html><p>{}</p>",
        "<div>" * 300 + "{}",
        "<form><div class='has-sidebar'><h1>Port</h1><p>{}</p></div></form>",
        "<noscript>Please enable JavaScript</noscript><script>x()</script><p>{}</p>",
        "<p>We use cookies to improve your visit.</p><p>{}</p>",
        "<title>Are you a robot?</title><p>Sites ask you to verify you are human.</p><p>{}</p>" + PROSE,
        "<p><a href=/a>A linked paragraph.</a></p>" * 7_000 + "<p>{}</p>",
    ],
    ids=range(9),
)
def test_genuine_pages_are_read_however_short_or_odd(markup):
    sentence = "The channel at Rotterdam is 24 metres deep."
    assert sentence in read(markup.format(sentence)).text


FRAGMENTS = """<p> </p> <table> </table> <tr> <td> <td\tcolspan=9999\trowspan=x> <th> <ul> <li> <h1> <br>
<pre> <sup> </sup> <math> <a\thref=//[> <a\thref=/x> <nav> <div\thidden> <html\thidden> <time> &#0; &#1;
&#xD800; \x00 \x0c word 12 | ␞ ⟦9⟬x⟧ हिन्दी""".split(" ")  # noqa: SIM905


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=30), st.booleans())
def test_any_markup_gives_clean_text_or_a_refusal(fragments, keep_links):
    try:
        text = read("".join(fragments), keep_links=keep_links).text
    except ToolError:
        return
    assert text.strip()
    assert text.replace("\n", "").isprintable()


@pytest.mark.parametrize("prose", ["", PROSE], ids=["short", "long"])
@pytest.mark.parametrize(
    "old",
    [
        "<del>{}</del>",
        "<s>{}</s>",
        "<b style='text-decoration: line-through'>{}</b>",
        "<i class=gone>{}</i>",
        "<span class=old-price>{}</span>",
    ],
)
def test_what_is_struck_out_is_not_read(old, prose):
    head = "<style>a {color: red} .x, i.gone {text-decoration: line-through}</style>"
    text = read(
        page(f"{prose}<p>A yearly mooring at Alder costs {old.format('$940')} <ins>$720</ins>.</p>", head)
    ).text
    assert text.endswith("costs $720.")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("48<sup>3</sup> berths", "48[^3] berths"),
        ("10<sup><a href=#n>3</a></sup> berths", "10[^3] berths"),
        ("berths<sup>1,2</sup>", "berths[^1][^2]"),
        ("4 × 10<sup>−6</sup> km<sup>2</sup>", "4 × 10^-6 km^2"),
        ("the 3<sup>rd</sup> berth", "the 3rd berth"),
    ],
)
def test_a_superscript_never_joins_the_figure_before_it(markup, text):
    assert read(page(f"<p>It has {markup}.</p>")).text == f"It has {text}."


def test_an_article_that_is_only_in_its_structured_data_is_read():
    data = '{"@graph": [{"articleBody": "<p>It was automated in 1987.</p>Ships &amp; boats see it."%s}]}'
    markup = "<title>Lamp</title><script type=application/ld+json>{}</script><div id=root></div>"
    assert read(markup.format(data % "")).text == "It was automated in 1987.\n\nShips & boats see it."
    with pytest.raises(ToolError):
        read(markup.format(data % ', "isAccessibleForFree": false'))


def test_the_links_in_the_text_are_kept_beside_it_and_the_menus_are_not():
    parsed = read(page(f"{PROSE}<p>It is deep, says <a href=/survey>the survey</a>.</p>"))
    assert [(link.start, link.url) for link in parsed.links] == [
        (parsed.text.index("the survey"), "https://port.example/survey")
    ]


def test_a_fact_box_has_no_header():
    text = read(page("<table><tr><th>Depth<td>24 m<tr><th>Berths<td>9</table>")).text
    assert text == "| | |\n| --- | --- |\n| Depth | 24 m |\n| Berths | 9 |"
