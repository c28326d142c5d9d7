// In another site's frame with third-party storage blocked, touching storage throws and the page stays blank.
for (const name of ["localStorage", "sessionStorage"]) {
  try {
    window[name].getItem("");
  } catch {
    const kept = new Map();
    const value = {
      getItem: (key) => kept.get(key) ?? null,
      setItem: (key, text) => kept.set(key, String(text)),
      removeItem: (key) => kept.delete(key),
    };
    Object.defineProperty(window, name, { value });
  }
}

// Chainlit's configuration allows only a fixed first theme.
if (!localStorage.getItem("vite-ui-theme")) localStorage.setItem("vite-ui-theme", "system");

// Loaded once the page has a body.
window.groundwireDesk = new Promise((loaded) => addEventListener("DOMContentLoaded", () => loaded(import("/public/desk/main.js"))));

const BUTTON_NAMES = {
  "chat-submit": "Send",
  "stop-button": "Stop",
  "upload-button": "Attach files",
  "chat-settings-open-modal": "Settings",
  "new-chat-button": "New chat",
  "search-chats-button": "Search chats",
  "sidebar-trigger-button": "Show or hide the history",
};

async function leaveIfLoggedOut(notice) {
  while (notice.isConnected) {
    const reply = await fetch("/user").catch(() => null);
    if (reply?.status === 401) return location.assign("/login");
    await new Promise((resume) => setTimeout(resume, 2000));
  }
}

// A reopened chat starts at its last question. The answers above it load later, so it is held there until the person acts.
let keptInView = null;
for (const action of ["pointerdown", "wheel", "keydown"]) addEventListener(action, () => (keptInView = null), { capture: true, passive: true });

new MutationObserver(() => {
  // Chainlit's icon buttons have no names for screen readers.
  for (const [id, name] of Object.entries(BUTTON_NAMES)) document.getElementById(id)?.setAttribute("aria-label", name);
  // Far past what any mode takes, so it is refused in words. A megabyte would only drop the connection.
  document.getElementById("chat-input")?.setAttribute("maxlength", 200000);
  // A socket is refused in the same words whether the server is down or the login has ended.
  const refused = document.getElementById("session-error");
  if (refused && !refused.dataset.seen) {
    refused.dataset.seen = "true";
    leaveIfLoggedOut(refused);
  }
  const last = [...document.querySelectorAll('[id^="step-"][id$="-question"]')].at(-1);
  if (last && !last.dataset.seen) {
    last.dataset.seen = "true";
    keptInView = last;
  }
  keptInView?.scrollIntoView();
}).observe(document.documentElement, { childList: true, subtree: true });

// The buttons that open a mode's starters look as if they pick the mode, so they do. Chainlit passes this on.
document.addEventListener("click", (event) => {
  const button = event.target.closest("#starters > :first-child > button");
  if (button) window.postMessage({ starters: button.textContent }, location.origin);
});

// Chainlit's sidebar gives a new chat its address. A phone has no sidebar on show, so a reload would lose the chat.
addEventListener("message", ({ source, data }) => {
  if (source !== window || !data?.new_chat || document.getElementById("thread-history")) return;
  history.replaceState(history.state, "", `/thread/${data.new_chat}`);
});

// A visitor has nothing to log out of.
fetch("/auth/config")
  .then((reply) => reply.json())
  .then((auth) => document.documentElement.toggleAttribute("data-anonymous", auth.headerAuth))
  .catch(() => {});

// The composer takes plain text, which would lose the addresses of a pasted draft's links.
document.addEventListener("paste", (event) => {
  if (event.target.id !== "chat-input") return;
  const pasted = new DOMParser().parseFromString(event.clipboardData.getData("text/html"), "text/html");
  const text = event.clipboardData.getData("text/plain");
  const words = (node) => node.textContent.trim().split(/\s+/).map((word) => word.replace(/[^\p{L}\p{N}]/gu, (sign) => (/[\\^$.*+?()[\]{}|]/.test(sign) ? `\\${sign}` : sign)));
  let written = "", position = 0;
  for (const link of pasted.querySelectorAll('a[href^="http"]')) {
    if (!link.textContent.trim()) continue;
    // The same words may stand earlier without a link, so count which of them this is.
    const before = pasted.createRange();
    before.setStart(pasted.body, 0);
    before.setEndBefore(link);
    const label = new RegExp(words(link).join("\\s+"), "g");
    const found = [...text.matchAll(label)][before.toString().match(label)?.length ?? 0];
    if (!found || found.index < position || found[0] === link.getAttribute("href")) continue;
    const address = link.href.replaceAll("(", "%28").replaceAll(")", "%29");
    written += `${text.slice(position, found.index)}[${found[0].replace(/[[\]]/g, "")}](${address})`;
    position = found.index + found[0].length;
  }
  if (!written) return;
  event.preventDefault();
  event.stopPropagation();
  document.execCommand("insertText", false, written + text.slice(position));
}, true);
