// What the editor can do with the panel's claim.
import { button, difference, MAIN, make, small } from "./dom.js";

const WAITING = {
  accept: "Correcting…",
  edit: "Checking your wording…",
  dismiss: "Saving…",
  recheck: "Researching this claim again. It can take a minute or so…",
  undo: "Undoing…",
};
const DONE = { accept: "Corrected.", edit: "Saved and checked.", dismiss: "Dismissed.", recheck: "Researched again; the verdict above is the new one.", undo: "Undone." };

export function decisions(panel) {
  const { answer, claim, id } = panel;

  async function send(decision) {
    answer.pending = decision.action;
    panel.drawAbout();
    let said = { done: DONE[decision.action] };
    try {
      await answer.decide(id, decision);
      answer.drafts.delete(id);
    } catch (error) {
      said = { problem: error.message };
    }
    answer.pending = null;
    if (panel.answer !== answer) return;
    if (panel.id === id || said.problem) panel.said = said;
    panel.drawAbout();
  }

  function write(draft) {
    if (draft) answer.drafts.set(id, draft);
    else answer.drafts.delete(id);
    panel.said = {};
    panel.drawAbout();
  }

  const draft = claim && answer.drafts.get(id);
  const undo = button("Undo", () => send({ action: "undo" }));
  const controls = !claim ? make("div", { class: "gw-actions" }, undo) : draft ? form(draft, send, write) : choices(claim, send, write, undo);
  return [
    make("fieldset", { disabled: Boolean(answer.pending) }, controls),
    make("p", { class: "gw-small", role: "status" }, WAITING[answer.pending] ?? panel.said.done),
    !answer.pending && panel.said.problem && make("p", { class: "gw-problem", role: "alert" }, panel.said.problem),
  ];
}

function choices(claim, send, write, undo) {
  const isFlagged = claim.state === "flagged";
  const suggestion = isFlagged && claim.suggestion;
  return [
    suggestion && make("p", { class: "gw-suggestion", dir: "auto" }, make("b", {}, "Suggested: "), difference(claim.replaces, suggestion)),
    make(
      "div",
      { class: "gw-actions" },
      suggestion && button("Accept", () => send({ action: "accept" }), MAIN),
      button("Edit", () => write({ action: "edit", text: claim.wording })),
      isFlagged && button("Dismiss", () => write({ action: "dismiss", text: "" })),
      ["flagged", "doubted", "unchecked"].includes(claim.state) && button("Look again", () => send({ action: "recheck" }), { title: "A small research run for this claim" }),
      claim.decision && undo,
    ),
  ];
}

function form(draft, send, write) {
  const isEdit = draft.action === "edit";
  const onsubmit = (event) => {
    event.preventDefault();
    send({ action: draft.action, [isEdit ? "text" : "note"]: draft.text });
  };
  const onkeydown = (event) => {
    if (event.key === "Escape") write(null);
    if (event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      event.target.form.requestSubmit();
    }
  };
  const box = make("textarea", { rows: isEdit ? 4 : 2, dir: "auto", required: !isEdit, onkeydown, oninput: () => (draft.text = box.value) }, draft.text);
  box.setSelectionRange(draft.text.length, draft.text.length);
  return make(
    "form",
    { onsubmit },
    make("label", {}, isEdit ? "Your wording" : "Why is this flag wrong?", box),
    small(isEdit ? "It is checked like any text, and a new link in it is read. Leave it empty to remove the claim." : "This is recorded as your decision. The check's verdict stays."),
    make("div", { class: "gw-actions" }, make("button", MAIN, isEdit ? "Save and check" : "Dismiss the flag"), button("Cancel", () => write(null))),
  );
}
