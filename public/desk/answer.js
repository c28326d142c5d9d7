// One answer: its tally, its text with the verdicts in it, and what can be taken away.
import { ask, button, difference, fill, MAIN, make, sign, small, sourceLine } from "./dom.js";
import { panel } from "./panel.js";
import { takeAway } from "./takeaway.js";
import { drawBlocks } from "./text.js";

export class Answer {
  node = make("div", { class: "gw-desk" });
  // What the editor has typed and not yet sent, and the decision that is on its way, by claim.
  drafts = new Map();
  pending = null;
  #opened = new Set();

  constructor(view) {
    this.show(view);
  }

  get path() {
    return `/desk/${this.view.id}`;
  }

  show(view) {
    this.view = view;
    const changed = new Set(view.revisions.map((each) => each.claim));
    this.claims = new Map(view.claims.map((claim) => [claim.id, { ...claim, is_changed: changed.has(claim.id) }]));
    const { nodes, parts } = drawBlocks(view.blocks, this.claims);
    this.parts = parts;
    // As they are read. A claim that an old result cannot place in its text comes last.
    this.order = [...new Set([...parts.keys(), ...this.claims.keys()])].map((id) => this.claims.get(id));
    this.text = make("div", { class: "gw-text", onclick: (event) => this.#clicked(event), onkeydown: (event) => this.#pressed(event) }, nodes);
    fill(
      this.node,
      this.#tally(),
      view.warnings.map((warning) => make("p", { class: "gw-warning" }, make("b", {}, "Warning: "), warning)),
      this.text,
      view.revisions.length > 0 && this.#folded("changes", view.changes, view.revisions.map((each) => this.#revision(each))),
      view.sources.length > 0 && this.#folded("sources", `Sources (${view.sources.length})`, view.sources.map((each) => this.#source(each))),
      takeAway(this),
      make("p", { class: "gw-small gw-footer" }, view.footer),
    );
    this.#tabTo(this.order[0]?.id);
    if (panel.answer === this) panel.refresh();
  }

  // Throws the server's sentence. After a conflict with another tab, that tab's work is shown first.
  async decide(claimId, decision) {
    try {
      const path = `${this.path}/claims/${encodeURIComponent(claimId)}`;
      this.show(await (await ask(path, "POST", { ...decision, version: this.view.version })).json());
    } catch (error) {
      if (error.status !== 409 || !(await this.reload())) throw error;
      throw new Error("This answer was changed in another tab, and now shows that change. Yours was not made.");
    }
  }

  async reload() {
    const view = await (await ask(this.path)).json();
    const hasChanged = view.version !== this.view.version;
    if (hasChanged) this.show(view);
    return hasChanged;
  }

  // The next claim after this one, going round, among those in the given state if there is one.
  step(from, by, state) {
    const count = this.order.length;
    const found = this.order.findIndex((claim) => claim.id === from);
    const start = found < 0 && by < 0 ? 0 : found;
    const ahead = this.order.map((_, place) => this.order[(start + by * (place + 1) + 2 * count) % count]);
    return ahead.find((claim) => !state || claim.state === state);
  }

  select(id) {
    for (const part of this.text.querySelectorAll("[aria-current]")) part.removeAttribute("aria-current");
    for (const part of this.parts.get(id) ?? []) part.setAttribute("aria-current", "true");
    if (this.parts.has(id)) this.#tabTo(id);
  }

  reveal(id) {
    const parts = this.parts.get(id) ?? [];
    const target = parts.find((part) => part.querySelector(".gw-fault")) ?? parts[0];
    target?.scrollIntoView({ block: "center" });
  }

  focus(id) {
    this.parts.get(id)?.[0].focus({ preventScroll: true });
  }

  // The text is one stop for Tab, and the arrow keys move within it.
  #tabTo(id) {
    for (const [each, [first]] of this.parts) first.tabIndex = each === id ? 0 : -1;
  }

  #tally() {
    if (!this.order.length) return null;
    const goTo = (state) => panel.open(this, this.step(panel.answer === this ? panel.id : null, 1, state).id);
    const counts = this.view.tally.map(({ state, text }) =>
      button([sign(state), text], () => goTo(state), { class: "gw-count", "data-state": state }),
    );
    const hasFlags = this.order.some((claim) => claim.state === "flagged");
    return make(
      "div",
      { class: "gw-bar" },
      make("div", { class: "gw-tally", role: "group", "aria-label": "Claims" }, counts),
      hasFlags ? button("Review the flags", () => goTo("flagged"), MAIN) : small("Choose a sentence to see its source."),
    );
  }

  #folded(name, summary, items) {
    const ontoggle = (event) => this.#opened[event.target.open ? "add" : "delete"](name);
    return make("details", { class: `gw-folded gw-${name}`, open: this.#opened.has(name), ontoggle }, make("summary", {}, summary), make("ol", {}, items));
  }

  #source(source) {
    return make("li", { class: "gw-small" }, make("span", { class: "gw-cite" }, String(source.number)), " ", sourceLine(source));
  }

  #revision({ claim, by, before, after, reason }) {
    const problem = make("p", { class: "gw-problem", role: "alert" });
    const putBack = () => this.decide(claim, { action: "undo" }).catch((error) => (problem.textContent = error.message));
    const action = this.claims.has(claim) ? button("Show", () => panel.open(this, claim)) : by === "editor" && !after && button("Put back", putBack);
    const words = make("p", { dir: "auto" }, difference(before, after, { withOld: true }));
    const who = `${after ? "Changed" : "Removed"} by ${by === "editor" ? "you" : "the check"}`;
    return make("li", {}, make("div", {}, words, small([who, reason].filter(Boolean).join(": ")), problem), action);
  }

  #clicked(event) {
    const part = event.target.closest(".gw-claim");
    const cite = event.target.closest(".gw-cite");
    const isFollowing = cite ? event.ctrlKey || event.metaKey || event.shiftKey : event.target.closest("a");
    if (!part || isFollowing || !getSelection().isCollapsed) return;
    event.preventDefault();
    panel.open(this, part.dataset.claim, Number(cite?.dataset.source));
  }

  #pressed(event) {
    const id = event.target.dataset.claim;
    const by = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 }[event.key];
    if (!id || event.altKey || event.ctrlKey || event.metaKey || !(by || ["Enter", " "].includes(event.key))) return;
    event.preventDefault();
    if (!by) return panel.open(this, id);
    const next = this.step(id, by).id;
    this.#tabTo(next);
    this.parts.get(next)?.[0].focus();
  }
}
