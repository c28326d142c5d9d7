// The fact-check desk. public/elements/Desk.jsx hands each answer to `mount`.
import { Answer } from "./answer.js";
import { panel } from "./panel.js";
import { Writing } from "./writing.js";

export { mountPlan, mountSections } from "./deep.js";

const answers = new Map();
const writings = new Map();

function mountWriting(place, view) {
  if (!writings.has(view.id)) writings.set(view.id, new Writing());
  const writing = writings.get(view.id);
  writing.show(view);
  if (writing.node.parentNode !== place) place.replaceChildren(writing.node);
}

export function mount(place, view) {
  if (view.paragraphs) return mountWriting(place, view);
  writings.delete(view.id);
  const known = answers.get(view.id);
  if (!known) answers.set(view.id, new Answer(view));
  // Chainlit hands over the same view again and again, long after a decision has outdated it.
  else if (view.version > known.view.version) known.show(view);
  const { node } = answers.get(view.id);
  if (node.parentNode !== place) place.replaceChildren(node);
}

// The panel goes with its chat. An answer is also off the page for a moment while Chainlit redraws it.
let leaving;
new MutationObserver(() => {
  if (!panel.answer || panel.answer.node.isConnected) return;
  clearTimeout(leaving);
  leaving = setTimeout(() => panel.answer?.node.isConnected === false && panel.close(), 200);
}).observe(document.body, { childList: true, subtree: true });

document.addEventListener("keydown", (event) => {
  const isElsewhere = event.target.closest("input, textarea, select, [contenteditable], dialog, [role=dialog], [role=listbox], [role=menu]");
  if (isElsewhere || event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
  const toFlag = { j: 1, k: -1 }[event.key.toLowerCase()];
  const toClaim = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
  if (panel.answer) {
    if (toFlag) panel.step(toFlag, "flagged");
    else if (toClaim && event.target.matches("#gw-panel, #gw-panel button")) panel.step(toClaim);
    else if (event.key === "Escape") panel.close();
  } else if (toFlag) {
    const node = event.target.closest(".gw-desk") ?? [...document.querySelectorAll(".gw-desk")].at(-1);
    const answer = [...answers.values()].find((each) => each.node === node);
    const flag = answer?.step(event.target.dataset.claim, toFlag, "flagged");
    if (flag) panel.open(answer, flag.id);
  }
});
