// Copying, downloading and sharing an answer.
import { ask, button, fill, link, MAIN, make, small } from "./dom.js";

const VIEWS = {
  checked: ["With the evidence", "The text with its flags, and each claim's passage."],
  clean: ["Clean copy", "The text alone: no marks, tally or added links."],
  tracked: ["Tracked changes", "For Word: a comment on each flagged claim, and corrections as tracked changes."],
};
const TEXT_FORMATS = ["md", "html", "pdf", "docx"];

export function takeAway(answer) {
  const status = make("p", { class: "gw-small", role: "status" });
  // With another tab's decisions taken in first, so that a warning is about the text that will be given.
  const fresh = (work) => () => answer.reload().catch(() => {}).then(() => work(answer, status));
  const own = answer.view.own_file;
  const tracked = () => reporting(status, () => save(`/download/${answer.view.id}.docx?view=tracked`));
  const buttons = [
    own && button(`Download ${own} with tracked changes`, tracked, MAIN),
    button("Copy clean text", fresh(copy)),
    button("Download…", fresh(downloads)),
    button("Share…", fresh(share)),
  ];
  return [make("div", { class: "gw-actions" }, buttons), status];
}

function dialog(title, ...children) {
  const close = button("✕", () => node.close(), { "aria-label": "Close" });
  const node = make("dialog", { class: "gw-dialog", "aria-label": title, onclose: () => node.remove() }, make("header", {}, make("h2", {}, title), close), children);
  document.body.append(node);
  node.showModal();
  return node;
}

const warning = (text) => make("p", { class: "gw-warning" }, text);

// Shows what the work says of itself, or why it failed.
async function reporting(status, work) {
  status.className = "gw-small";
  status.textContent = "One moment…";
  try {
    status.textContent = (await work()) ?? "";
  } catch (error) {
    status.className = "gw-problem";
    status.textContent = error.message;
  }
}

// Fetched, not followed: a failure becomes a sentence, and a frame's partitioned cookie is sure to be sent.
async function save(url) {
  const reply = await ask(url);
  const disposition = reply.headers.get("Content-Disposition");
  const encoded = disposition.match(/filename\*=utf-8''([^;]+)/i);
  const name = encoded ? decodeURIComponent(encoded[1]) : disposition.split('"')[1];
  const href = URL.createObjectURL(await reply.blob());
  make("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  return `Downloaded ${name}.`;
}

async function toClipboard(text, otherwise) {
  try {
    await navigator.clipboard.writeText(text);
  } catch {
    throw new Error(`This browser does not allow copying here. ${otherwise}`);
  }
  return "Copied.";
}

function copy({ view }, status) {
  const work = async () => toClipboard(await (await ask(`/download/${view.id}.md?view=clean`)).text(), "Download the clean copy instead.");
  if (!view.open_flags) return reporting(status, work);
  const anyway = () => {
    asked.close();
    reporting(status, work);
  };
  const asked = dialog("Flags are still open", warning(view.open_flags), make("div", { class: "gw-actions" }, button("Go back", () => asked.close(), { ...MAIN, autofocus: true }), button("Copy anyway", anyway)));
}

function downloads({ view }) {
  const status = make("p", { class: "gw-small", role: "status" });
  const offered = make("div", { class: "gw-stack" });
  const links = make("input", { type: "checkbox" });

  function offer(chosen) {
    const formats = { clean: TEXT_FORMATS, tracked: ["docx"] }[chosen];
    const files = view.downloads.filter(({ format }) => formats?.includes(format) ?? true).map(({ label, format, url }) => {
      const address = () => (chosen === "checked" ? url : `${url}?view=${chosen}${chosen === "clean" && links.checked ? "&links" : ""}`);
      const name = format === "docx" && chosen !== "checked" && view.own_file ? `${label}: your own ${view.own_file}` : label;
      return button(name, () => reporting(status, () => save(address())), { "aria-label": `Download ${name}` });
    });
    const forClean = chosen === "clean" && [view.open_flags && warning(view.open_flags), make("label", { class: "gw-choice" }, links, "Keep the links that the check added")];
    fill(offered, forClean, make("div", { class: "gw-actions" }, files));
  }

  const choices = Object.entries(VIEWS).map(([name, [label, about]]) => {
    const first = name === "checked";
    const input = make("input", { type: "radio", name: "view", checked: first, autofocus: first, onchange: () => offer(name) });
    return make("label", { class: "gw-choice" }, input, make("span", {}, make("b", {}, label), small(about)));
  });
  offer("checked");
  dialog("Download", choices, offered, status);
}

function share(answer) {
  const status = make("p", { class: "gw-small", role: "status" });
  const state = make("div", { class: "gw-stack" });
  const call = (method, said) => () => reporting(status, async () => draw(await (await ask(`${answer.path}/share`, method)).json()) ?? said);

  function draw({ path, is_public }) {
    const url = path && location.origin + path;
    const buttons = url
      ? [
          button("Copy the link", () => reporting(status, () => toClipboard(url, "Select the link and copy it.")), MAIN),
          button("Update to the present text", call("POST", "The link now shows the present text.")),
          button("Revoke", call("DELETE", "The link no longer works.")),
        ]
      : button("Create a link", call("POST"), MAIN);
    const reach = !is_public && small("This server can be reached only from this computer, and so can the link. To send the answer to someone, download it as HTML.");
    fill(state, reach, url && make("p", { class: "gw-link" }, link(url, url)), make("div", { class: "gw-actions" }, buttons));
    state.querySelector("button").focus();
  }

  dialog("Share a read-only copy", make("p", {}, answer.view.share_notice), state, status);
  call("GET")();
}
