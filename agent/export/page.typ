#let download = json(bytes(sys.inputs.download))
#let soft = rgb("#566066")
#let border = rgb("#c9ccc8")
#let panel = rgb("#f3f3ef")

#set document(title: download.title, author: "Groundwire")
#set page(paper: "a4", margin: 2.3cm, footer: context align(center, text(9pt, soft, counter(page).display())))
#set text(font: ("Libertinus Serif", "Noto Sans Devanagari"), size: 11pt)
// Devanagari's marks reach well above and below the line.
#set par(leading: 0.85em, spacing: 1.3em)
#show heading: set block(above: 1.6em, below: 1em)
#show heading.where(level: 1): set text(19pt)
#show link: set text(rgb("#0b5d8f"))

// A word too long for its line, such as a hash, would run off the page.
#let breakable(words) = words.replace(regex("[!-~]{48}"), run => run.text + "\u{200b}")

#let inline(spans) = for span in spans {
  let body = if span.code { raw(breakable(span.text)) } else { text(breakable(span.text)) }
  if span.italic { body = emph(body) }
  if span.bold or span.flag { body = strong(body) }
  if span.flag { body = highlight(fill: rgb("#fbe9e6"), text(rgb("#a8231b"), body)) }
  if span.deleted { body = strike(text(rgb("#a8231b"), body)) }
  if span.inserted { body = underline(text(rgb("#217a4b"), body)) }
  if span.url != none { body = link(span.url, body) }
  body
}

#let content-of(item) = if item.kind == "heading" {
  heading(level: item.level, inline(item.spans))
} else if item.kind == "code" {
  block(fill: panel, inset: 8pt, width: 100%, raw(breakable(item.text), block: true))
} else if item.kind == "rule" {
  line(length: 100%, stroke: 0.5pt + border)
} else if item.kind == "table" {
  let columns = item.rows.first().len()
  set text(if columns > 6 { 8pt } else { 10pt })
  table(
    columns: columns, inset: 6pt, stroke: 0.5pt + border, fill: (_, row) => if row == 0 { panel },
    table.header(..item.rows.first().map(cell => strong(inline(cell)))),
    ..item.rows.slice(1).join(default: ()).map(inline),
  )
} else if item.kind == "chart" {
  set text(10pt)
  let drawn(bar) = move(dx: bar.start * 100%, rect(width: bar.length * 100%, height: 9pt, fill: rgb("#3f87b5")))
  block(breakable: false, above: 1.8em, below: 2em, grid(
    columns: (auto, 1fr, auto), gutter: 7pt, align: horizon,
    grid.cell(colspan: 3, strong(item.title)),
    ..item.bars.map(bar => (text(bar.label), drawn(bar), text(bar.shown))).flatten(),
  ))
} else if item.kind == "note" {
  block(above: 1em, below: 1.5em, text(9pt, soft, inline(item.spans)))
} else if item.kind == "body" {
  par(inline(item.spans))
} else {
  block(fill: panel, inset: 8pt, radius: 3pt, width: 100%, inline(item.spans))
}

#for item in download.blocks {
  let body = content-of(item)
  if item.indent > 0 {
    body = grid(columns: (item.indent * 1.8em - 0.5em, 1fr), gutter: 0.5em, align(right, item.marker), body)
  }
  if item.opens_card {
    body = block(stroke: (top: 0.5pt + border), inset: (top: 12pt), width: 100%, sticky: true, body)
  }
  if item.quoted {
    body = block(stroke: (left: 1.5pt + border), inset: (left: 10pt, y: 3pt), spacing: 1em, body)
  }
  body
}
