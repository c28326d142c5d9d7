// Nodes are only ever built from text, so nothing that a page or a model wrote can become markup.
export function make(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value != null && value !== false) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

export const button = (label, onclick, attributes = {}) =>
  make("button", { type: "button", class: "gw-button", onclick, ...attributes }, label);

export const MAIN = { class: "gw-button gw-main" };

export const link = (href, ...children) => make("a", { href, target: "_blank", rel: "noopener noreferrer" }, children);

export const small = (...children) => make("p", { class: "gw-small", dir: "auto" }, children);

// Each state has a shape of its own, drawn by the stylesheet.
export const sign = (state, label) =>
  make("span", { class: "gw-sign", "data-state": state, ...(label ? { role: "img", "aria-label": label } : { "aria-hidden": "true" }) });

export const sourceLine = (source, ...details) => [
  source.is_retracted && make("b", { class: "gw-problem" }, "RETRACTED "),
  source.url ? link(source.url, source.title) : make("b", {}, source.title),
  [...source.details, ...details].filter(Boolean).map((detail) => [" · ", make("span", { class: "gw-detail" }, detail)]),
];

// The reply, or an error whose message is a sentence for the reader.
export async function ask(path, method = "GET", body = undefined) {
  const options = body ? { body: JSON.stringify(body), headers: { "Content-Type": "application/json" } } : {};
  const reply = await fetch(path, { method, ...options }).catch(() => {
    throw new Error("The server cannot be reached. Check your connection, then try again.");
  });
  if (reply.ok) return reply;
  const said = await reply.json().catch(() => ({ detail: "The server could not do that. Try again." }));
  throw Object.assign(new Error(said.detail), { status: reply.status });
}

// The new wording, with the words between the common start and the common end picked out.
export function difference(before, after, { withOld = false } = {}) {
  const [old, now] = [before, after].map((text) => text.split(/(\s+)/));
  let start = 0, end = 0;
  while (start < now.length && old[start] === now[start]) start++;
  while (end < Math.min(old.length, now.length) - start && old.at(-1 - end) === now.at(-1 - end)) end++;
  const [removed, added] = [old, now].map((words) => words.slice(start, words.length - end).join(""));
  const struck = (withOld || !added) && removed && [make("del", {}, removed), added && " "];
  return [now.slice(0, start).join(""), struck, added && make("ins", {}, added), now.slice(now.length - end).join("")];
}
