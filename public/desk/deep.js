// A deep report's plan and its sections' progress, from agent/frontends/chat/plan.py and deep.py.
import { button, fill, MAIN, make } from "./dom.js";
import { drawBlocks } from "./text.js";

const ACTIONS = { keep: "Keep as it is", extend: "Add to it", write: "Write afresh" };
const plans = new Map();
const boards = new Map();

export function mountPlan(place, plan) {
  if (!plans.has(plan.id)) plans.set(plan.id, drawPlan(plan));
  if (plans.get(plan.id).parentNode !== place) place.replaceChildren(plans.get(plan.id));
}

function drawPlan(plan) {
  const sections = plan.sections.map((each) => ({ ...each, questions: each.questions.join("\n") }));
  const isFollowUp = sections.some((each) => each.action !== "write");
  const answers = plan.questions.map(() => "");
  const list = make("ol");
  const add = button("Add a section", () => change(() => sections.push({ title: "", questions: "", action: "write" }), sections.length));

  function field(tag, section, name, attributes) {
    const node = make(tag, { dir: "auto", oninput: () => (section[name] = node.value), ...attributes });
    if (tag === "select") fill(node, Object.entries(ACTIONS).map(([value, label]) => make("option", { value }, label)));
    node.value = section[name];
    return node;
  }

  function row(section, at) {
    const tool = (sign, label, isOff, edit, focus) =>
      button(sign, () => change(edit, focus), { "aria-label": `${label} section ${at + 1}`, title: label, disabled: isOff });
    const move = (to) => () => sections.splice(to, 0, ...sections.splice(at, 1));
    return make(
      "li",
      {},
      make(
        "div",
        {},
        field("input", section, "title", { "aria-label": `Title of section ${at + 1}`, placeholder: "Title", maxlength: 200, required: true }),
        isFollowUp && field("select", section, "action", { "aria-label": `What to do with section ${at + 1}` }),
        tool("↑", "Move up", at === 0, move(at - 1), at - 1),
        tool("↓", "Move down", at === sections.length - 1, move(at + 1), at + 1),
        tool("✕", "Remove", sections.length === 1, () => sections.splice(at, 1), Math.max(0, at - 1)),
      ),
      field("textarea", section, "questions", { "aria-label": `Questions of section ${at + 1}`, placeholder: "What it must answer, a question a line" }),
    );
  }

  function change(edit, focus) {
    edit();
    fill(list, sections.map(row));
    add.hidden = sections.length >= plan.most_sections;
    list.children[focus]?.querySelector("input").focus();
  }

  function start() {
    const empty = [...list.querySelectorAll("input")].find((input) => !input.value.trim());
    if (empty) return empty.reportValidity() && empty.select();
    const outline = sections.map((each) => ({ ...each, questions: each.questions.split("\n").filter((line) => line.trim()) }));
    window.postMessage({ act: "plan", run: plan.id, outline, answers }, location.origin);
  }

  change(() => {});
  return make(
    "div",
    { class: "gw-plan" },
    make("p", {}, make("b", {}, "The plan. "), `Change anything, then start the research. ${plan.cost}`),
    plan.warnings.map((warning) => make("p", { class: "gw-warning" }, warning)),
    plan.questions.map((question, at) => make("label", { dir: "auto" }, question, field("input", answers, at, { placeholder: "Optional", maxlength: 500 }))),
    list,
    make("div", { class: "gw-actions" }, button("Start the research", start, MAIN), add),
  );
}

export function mountSections(place, { id, sections }) {
  if (!boards.has(id)) boards.set(id, { node: make("div", { class: "gw-sections" }), rows: new Map() });
  const { node, rows } = boards.get(id);
  for (const section of sections) {
    const known = rows.get(section.number);
    const said = JSON.stringify(section);
    // A section that has not changed is left alone, since someone may be reading it.
    if (known?.said === said) continue;
    const head = [make("span", { dir: "auto" }, `${section.number}. ${section.title}`), make("span", { class: "gw-small" }, section.state)];
    const row = section.blocks
      ? make("details", { open: known?.row.open }, make("summary", {}, head), make("div", { class: "gw-text" }, drawBlocks(section.blocks).nodes))
      : make("p", {}, head);
    if (known) known.row.replaceWith(row);
    else node.append(row);
    rows.set(section.number, { said, row });
  }
  if (node.parentNode !== place) place.replaceChildren(node);
}
