// Puts the words of a message that was refused back in the message box, once, unless something new is there.
const restored = (window.groundwireRestored ??= new Set());

function restore() {
  const box = document.getElementById("chat-input");
  if (restored.has(props.id) || !box) return;
  restored.add(props.id);
  if (box.value) return;
  // React hears of a new value only through the element's own setter and an event.
  Object.getOwnPropertyDescriptor(HTMLTextAreaElement.prototype, "value").set.call(box, props.typed);
  box.dispatchEvent(new Event("input", { bubbles: true }));
}

export default function Unsent() {
  return <span ref={restore} />;
}
