// The chosen claim, beside the answer: its verdict, what the editor can do, and its source.
import { decisions } from "./decisions.js";
import { button, fill, make, sign, small } from "./dom.js";
import { drawSource } from "./source.js";
import { stateLabel } from "./text.js";

class Panel {
  answer = null;
  id = null;
  // What was last said of a decision on this claim.
  said = {};
  #passage = 0;
  #node = make("aside", { id: "gw-panel", "aria-label": "The chosen claim and its source", tabindex: -1 });
  #bar = make("header");
  #about = make("section", { class: "gw-about" });
  #source = make("section", { class: "gw-source" });
  #spoken = make("p", { class: "gw-spoken", "aria-live": "polite" });

  constructor() {
    fill(this.#node, this.#bar, make("div", { class: "gw-body" }, this.#about, this.#source), this.#spoken);
  }

  get claim() {
    return this.answer?.claims.get(this.id);
  }

  open(answer, id, sourceNumber) {
    this.answer?.select(null);
    Object.assign(this, { answer, id, said: {} });
    this.#passage = Math.max(0, this.claim.passages.findIndex((each) => each.number === sourceNumber));
    if (!this.#node.isConnected) document.body.append(this.#node);
    document.documentElement.toggleAttribute("data-desk", true);
    this.refresh();
    this.#about.parentNode.scrollTop = 0;
    answer.reveal(id);
    this.#node.focus({ preventScroll: true });
  }

  close() {
    const { answer, id } = this;
    this.answer = null;
    this.#node.remove();
    document.documentElement.toggleAttribute("data-desk", false);
    answer?.select(null);
    answer?.reveal(id);
    answer?.focus(id);
  }

  step(by, state) {
    const next = this.answer.step(this.id, by, state);
    if (next) this.open(this.answer, next.id);
  }

  refresh() {
    this.answer.select(this.id);
    this.#drawBar();
    this.drawAbout();
    this.#drawSource();
    const claim = this.claim;
    this.#spoken.textContent = claim ? `${stateLabel(claim)}. ${claim.text} ${claim.reason}` : "Removed.";
  }

  drawAbout() {
    const hadFocus = this.#node.contains(document.activeElement) || document.activeElement === document.body;
    const claim = this.claim;
    fill(this.#about, claim ? this.#verdict(claim) : make("p", {}, "This claim has been removed from the text."), decisions(this));
    if (hadFocus) (this.#about.querySelector("textarea:enabled") ?? this.#node).focus({ preventScroll: true });
  }

  #drawBar() {
    // While flags are open the buttons go from flag to flag, and after that from claim to claim.
    const flags = this.answer.order.filter((claim) => claim.state === "flagged");
    const [among, noun, state] = flags.length ? [flags, "flag", "flagged"] : [this.answer.order, "claim"];
    const place = among.indexOf(this.claim) + 1;
    const open = `${flags.length} open ${flags.length === 1 ? "flag" : "flags"}`;
    const title = !flags.length ? `No open flags${place ? ` · ${place} of ${among.length}` : ""}` : place ? `Flag ${place} of ${flags.length}` : open;
    const named = (name, key) => ({ "aria-label": name, title: `${name} (${key})` });
    fill(
      this.#bar,
      make("h2", {}, title),
      button("↑", () => this.step(-1, state), named(`Previous ${noun}`, state ? "K" : "←")),
      button("↓", () => this.step(1, state), named(`Next ${noun}`, state ? "J" : "→")),
      button("✕", () => this.close(), named("Close", "Esc")),
    );
  }

  #verdict(claim) {
    const reason = claim.reason && claim.reason[0].toUpperCase() + claim.reason.slice(1);
    const earlier = this.answer.view.revisions.findLast((each) => each.claim === claim.id);
    return [
      make("p", { class: "gw-verdict", "data-state": claim.state }, sign(claim.state), stateLabel(claim)),
      make("p", { class: "gw-words", dir: "auto", "data-state": claim.state }, withFault(claim)),
      claim.dismissed && make("p", { dir: "auto" }, make("b", {}, "Your note: "), claim.dismissed),
      claim.dismissed ? small(`The check's verdict stays ${claim.label}. ${reason}`) : reason && make("p", { class: "gw-reason", dir: "auto" }, reason),
      earlier && small(earlier.by === "editor" ? "Before your change: " : "Before the check corrected it: ", make("del", {}, earlier.before)),
      claim.passages.some((each) => each.is_retracted) && make("p", { class: "gw-warning" }, make("b", {}, "A source of this claim has been retracted.")),
      claim.notes && small(claim.notes),
    ];
  }

  #drawSource() {
    const passages = this.claim?.passages ?? [];
    if (this.#passage >= passages.length) this.#passage = 0;
    const choose = (place) => {
      this.#passage = place;
      this.#drawSource();
      this.#source.querySelector("[aria-pressed=true]").focus();
    };
    const choices = passages.map((each, place) =>
      button(each.other_figure ? `Another source says ${each.other_figure}` : `Passage ${place + 1}`, () => choose(place), { "aria-pressed": String(place === this.#passage) }),
    );
    fill(
      this.#source,
      choices.length > 1 && make("div", { class: "gw-actions" }, choices),
      passages.length ? drawSource(this.answer, this.claim, this.#passage) : this.claim && small("No passage of a source bears on this."),
      make("p", { class: "gw-small gw-keys" }, "J and K: next and previous flag · ← →: every claim · Esc: close"),
    );
  }
}

function withFault({ text, fault }) {
  const at = fault ? text.indexOf(fault) : -1;
  // Words that stand twice are marked only in the answer, where their place is known.
  if (at < 0 || text.includes(fault, at + 1)) return text;
  return [text.slice(0, at), make("span", { class: "gw-fault" }, fault), text.slice(at + fault.length)];
}

export const panel = new Panel();
