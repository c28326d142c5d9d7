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

// Markdown can make a flag no more than bold, and Chainlit's icon buttons have no names for screen readers.
const FLAG = /^\[(UNVERIFIED|CONTRADICTED)\b/;
const BUTTON_NAMES = {
  "chat-submit": "Send",
  "stop-button": "Stop",
  "upload-button": "Attach files",
  "chat-settings-open-modal": "Settings",
  "new-chat-button": "New chat",
  "search-chats-button": "Search chats",
  "sidebar-trigger-button": "Show or hide the history",
};

new MutationObserver(() => {
  for (const bold of document.querySelectorAll(".ai-message .prose span.font-bold:not(.gw-flag)")) {
    if (FLAG.test(bold.textContent)) bold.classList.add("gw-flag");
  }
  for (const [id, name] of Object.entries(BUTTON_NAMES)) document.getElementById(id)?.setAttribute("aria-label", name);
}).observe(document.documentElement, { childList: true, subtree: true });

// A visitor has nothing to log out of.
fetch("/auth/config")
  .then((reply) => reply.json())
  .then((auth) => document.documentElement.toggleAttribute("data-anonymous", auth.headerAuth))
  .catch(() => {});
