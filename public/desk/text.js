// Blocks from agent/frontends/chat/desk_text.py and desk_source.py, as nodes.
import { link, make, sign } from "./dom.js";
import { underTable } from "./tables.js";

const SIGNED = ["flagged", "unchecked", "dismissed"];
// A phone shows a table with more columns than this as one card a row, so that no cell is off the screen.
const NARROW_COLUMNS = 3;

export const stateLabel = (claim) => (claim.dismissed ? "Dismissed by you" : claim.label);

export function drawBlocks(blocks, claims = new Map()) {
  const parts = new Map();
  const nodes = blocks.map((block) => drawBlock(block, claims, parts));
  for (const [id, own] of parts) finishClaim(claims.get(id), own);
  return { nodes, parts };
}

function drawBlock(block, claims, parts) {
  if (block.tag === "table") return make("div", {}, drawTable(block, claims, parts), underTable(block));
  const children = block.blocks?.map((inner) => drawBlock(inner, claims, parts)) ?? drawPieces(block.pieces ?? [], claims, parts);
  return make(block.tag, { dir: "auto", start: block.start }, children);
}

function drawTable({ rows: [header, ...rows], caption }, claims, parts) {
  const names = header.map((cell) => cell.map((piece) => piece.text).join(""));
  const row = (cells, tag) =>
    make("tr", {}, cells.map((cell, place) => make(tag, { "data-name": names[place], dir: "auto" }, make("span", {}, drawPieces(cell, claims, parts)))));
  const table = make("table", {}, caption && make("caption", {}, caption), make("thead", {}, row(header, "th")), make("tbody", {}, rows.map((cells) => row(cells, "td"))));
  return make("div", { class: "gw-table", "data-wide": header.length > NARROW_COLUMNS }, table);
}

function drawPieces(pieces, claims, parts) {
  const nodes = [];
  let part = null;
  for (const piece of pieces) {
    const claim = claims.get(piece.claim);
    if (!claim) part = null;
    else if (part?.dataset.claim !== claim.id) {
      part = make("span", { class: "gw-claim", "data-claim": claim.id, "data-state": claim.state });
      parts.set(claim.id, [...(parts.get(claim.id) ?? []), part]);
      nodes.push(part);
    }
    if (part) part.append(drawPiece(piece));
    else nodes.push(drawPiece(piece));
  }
  return nodes;
}

function drawPiece(piece) {
  if (piece.cite) {
    const about = { class: "gw-cite", "data-source": piece.cite, "aria-label": `Source ${piece.cite}`, tabindex: -1 };
    // The joiner keeps a citation from starting a line.
    return make("sup", {}, "\u2060", make("a", { href: piece.href, target: "_blank", rel: "noopener noreferrer", ...about }, String(piece.cite)));
  }
  let node = piece.text;
  for (const [style, tag] of [["code", "code"], ["italic", "em"], ["bold", "strong"], ["marked", "mark"]]) {
    if (piece[style]) node = make(tag, {}, node);
  }
  if (piece.href) node = link(piece.href, node);
  return piece.fault ? make("span", { class: "gw-fault" }, node) : node;
}

// A row's claim has a part in each cell. Its sign stands by the words at fault, or else in the first cell.
function finishClaim(claim, parts) {
  const [first] = parts;
  const row = first.closest("tr");
  const fault = parts.flatMap((part) => [...part.querySelectorAll(".gw-fault")]).at(-1);
  const isDisputed = claim.passages.some((each) => each.other_figure);
  const signs = [
    SIGNED.includes(claim.state) && sign(claim.state, stateLabel(claim)),
    claim.passages.some((each) => each.is_retracted) && make("b", { class: "gw-problem" }, " Retracted source"),
    isDisputed && sign("disputed", "Sources differ"),
    claim.is_changed && sign("changed", "Changed"),
  ].filter(Boolean);
  if (fault) fault.after(...signs);
  else (row ? first : parts.at(-1)).append(...signs);
  for (const part of parts) {
    part.title = [stateLabel(claim), claim.dismissed ?? claim.reason].filter(Boolean).join(": ");
    part.toggleAttribute("data-whole", !fault);
  }
  row?.setAttribute("data-state", claim.state);
  first.setAttribute("role", "button");
  first.tabIndex = -1;
}
