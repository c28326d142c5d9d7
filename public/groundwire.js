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
  // Markdown can make a flag no more than bold.
  for (const bold of document.querySelectorAll(".ai-message .prose span.font-bold:not(.gw-flag)")) {
    if (FLAG.test(bold.textContent)) bold.classList.add("gw-flag");
  }
  // Chainlit's icon buttons have no names for screen readers.
  for (const [id, name] of Object.entries(BUTTON_NAMES)) document.getElementById(id)?.setAttribute("aria-label", name);
  // Far past what any mode takes, so it is refused in words. A megabyte would only drop the connection.
  document.getElementById("chat-input")?.setAttribute("maxlength", 200000);
  // A reopened chat starts at its last question.
  const last = [...document.querySelectorAll('[id^="step-"][id$="-question"]')].at(-1);
  if (last && !last.dataset.seen) {
    last.dataset.seen = "true";
    last.scrollIntoView();
  }
}).observe(document.documentElement, { childList: true, subtree: true });

// The buttons that open a mode's starters look as if they pick the mode, so they do. Chainlit passes this on.
document.addEventListener("click", (event) => {
  const button = event.target.closest("#starters > :first-child > button");
  if (button) window.postMessage({ starters: button.textContent }, location.origin);
});

// A visitor has nothing to log out of.
fetch("/auth/config")
  .then((reply) => reply.json())
  .then((auth) => document.documentElement.toggleAttribute("data-anonymous", auth.headerAuth))
  .catch(() => {});
