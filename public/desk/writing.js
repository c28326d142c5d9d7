// An answer that is still being written, from agent/frontends/chat/writing.py. Nothing in it can be chosen or taken away yet.
import { fill, make, small } from "./dom.js";
import { drawBlocks } from "./text.js";

export class Writing {
  #text = make("div", { class: "gw-text" });
  #status = small();
  #drawn = new Map();
  node = make("div", { class: "gw-writing", "aria-busy": "true" }, make("div", { class: "gw-bar" }, this.#status), this.#text);

  show({ paragraphs }) {
    const waiting = paragraphs.filter((each) => !each.is_settled).length;
    fill(this.#status, waiting ? "Links and figures are checked. Paragraphs beside a dotted line are still being judged." : "Still working. You can review and copy this when it ends.");
    this.node.hidden = !paragraphs.length;
    const nodes = paragraphs.map((each, at) => this.#paragraph(each, at > 0 && each.field !== paragraphs[at - 1].field));
    // Only what has changed is touched, since someone is reading the rest.
    for (const old of [...this.#text.children]) if (!nodes.includes(old)) old.remove();
    nodes.forEach((node, at) => this.#text.children[at] === node || this.#text.insertBefore(node, this.#text.children[at]));
  }

  #paragraph(paragraph, beginsText) {
    const said = JSON.stringify([paragraph, beginsText]);
    if (this.#drawn.get(paragraph.key)?.said !== said) {
      const { nodes, parts } = drawBlocks(paragraph.blocks, new Map(paragraph.claims.map((claim) => [claim.id, claim])));
      for (const [first] of parts.values()) for (const name of ["role", "tabindex"]) first.removeAttribute(name);
      const note = !paragraph.is_settled && make("span", { class: "gw-spoken" }, "Still being judged.");
      const node = make("div", { "data-settled": String(paragraph.is_settled) }, beginsText && make("hr"), nodes, note);
      this.#drawn.set(paragraph.key, { said, node });
    }
    return this.#drawn.get(paragraph.key).node;
  }
}
