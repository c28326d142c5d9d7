"""A download as one HTML file that runs nothing and loads nothing."""

from html import escape
from importlib.resources import files

from agent.export.blocks import (
    Block,
    Card,
    Chart,
    Code,
    Heading,
    Listing,
    Paragraph,
    Quote,
    Rule,
    Span,
    Table,
)
from agent.export.document import Download

_PAGE = """<!doctype html>
<html>
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="referrer" content="no-referrer">
<meta name="robots" content="noindex, nofollow">
<title>{title}</title>
<style>
{style}</style>
</head>
<body>
<main>
{body}
</main>
</body>
</html>
"""


def to_html(download: Download) -> str:
    style = files("agent.export").joinpath("page.css").read_text(encoding="utf-8")
    return _PAGE.format(title=escape(download.title), style=style, body=_blocks(download.blocks))


def _blocks(blocks: list[Block]) -> str:
    return "\n".join(map(_block, blocks))


def _block(block: Block) -> str:
    match block:
        case Paragraph():
            return f'<p class="{block.role}" dir="auto">{_inline(block.spans)}</p>'
        case Heading():
            return f'<h{block.level} dir="auto">{_inline(block.spans)}</h{block.level}>'
        case Code():
            return f"<pre><code>{escape(block.text)}</code></pre>"
        case Rule():
            return "<hr>"
        case Table():
            head, body = _row(block.rows[0], "th"), "\n".join(_row(row, "td") for row in block.rows[1:])
            return f'<div class="wide"><table><thead>{head}</thead>\n<tbody>{body}</tbody></table></div>'
        case Chart():
            return _chart(block)
        case Quote():
            return f"<blockquote>{_blocks(block.blocks)}</blockquote>"
        case Card():
            return f'<section class="claim {block.verdict}">{_blocks(block.blocks)}</section>'
        case Listing():
            items = "\n".join(f"<li>{_blocks(item)}</li>" for item in block.items)
            return f"<ul>{items}</ul>" if block.start is None else f'<ol start="{block.start}">{items}</ol>'


def _chart(chart: Chart) -> str:
    bars = "".join(
        f'<span dir="auto">{escape(bar.label)}</span>'
        f'<div><i style="margin-left:{bar.start:.1%};width:{bar.length:.1%}"></i></div>'
        f"<span>{escape(bar.shown)}</span>"
        for bar in chart.bars
    )
    return f'<figure class="chart"><figcaption dir="auto">{escape(chart.title)}</figcaption>{bars}</figure>'


def _row(cells: list[list[Span]], tag: str) -> str:
    return f"<tr>{''.join(f'<{tag}>{_inline(cell)}</{tag}>' for cell in cells)}</tr>"


def _inline(spans: list[Span]) -> str:
    return "".join(map(_span, spans))


def _span(span: Span) -> str:
    text = escape(span.text, quote=False).replace("\n", "<br>")
    for tag, applies in (
        ("code", span.code),
        ("em", span.italic),
        ("strong", span.bold),
        ("mark", span.flag),
        ("del", span.deleted),
        ("ins", span.inserted),
    ):
        text = f"<{tag}>{text}</{tag}>" if applies else text
    # Browsers follow a text fragment into another site only when the new page has no opener.
    return f'<a href="{escape(span.href)}" rel="noopener noreferrer">{text}</a>' if span.href else text
