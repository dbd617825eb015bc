// The keyboard.
const find = (selector) => document.querySelector(selector);
const hasKeyboard = matchMedia("(pointer: fine), (pointer: none)").matches;
let going = false;

function step(by) {
  const rows = [...document.querySelectorAll("[data-row]")];
  rows[Math.max(0, rows.indexOf(document.activeElement) + by)]?.focus();
}

const shortcuts = {
  j: () => step(1),
  k: () => step(-1),
  g: () => (going = true),
  "/": () => find("[data-slash]")?.focus(),
  "?": () => find("#keys")?.showModal(),
};

document.addEventListener("keydown", (event) => {
  const { key, target } = event;
  // Safari ends a composition before the Enter that confirms it, and marks that only by its code.
  if (event.isComposing || event.keyCode === 229 || event.altKey || find("dialog[open]")) return;
  if (target.matches("input, textarea, select")) {
    if (key === "Escape") target.blur();
    if (key === "Enter" && !event.shiftKey && hasKeyboard && "send" in target.dataset) {
      event.preventDefault();
      target.form.requestSubmit();
    }
    return;
  }
  const action = going ? () => find(`[data-go="${CSS.escape(key)}"]`)?.click() : shortcuts[key];
  going = false;
  if (action && !event.ctrlKey && !event.metaKey) {
    event.preventDefault();
    action();
  }
});

document.addEventListener("click", ({ target }) => target.id === "show-keys" && shortcuts["?"]());

if (hasKeyboard) find("[data-focus] textarea")?.focus();
// On a phone the menu is one line that scrolls.
const here = find(".menu [aria-current]");
if (here) here.parentNode.scrollLeft = here.offsetLeft - innerWidth / 2;
