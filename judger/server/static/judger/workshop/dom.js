// Small helpers for the page.

export const $ = (id) => document.getElementById(id);

export function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

/** Changes a node's text only if it differs, so that a screen reader says it once. */
export function write(node, text, className = node.className) {
  if (node.textContent !== text) node.textContent = text;
  node.className = className;
}

/** Returns a function that tells whether its values differ from those of the call before. */
export function changeWatcher() {
  let last;
  return (...values) => last !== (last = JSON.stringify(values));
}

/** Makes a <details> behave as a menu, which a choice, a click elsewhere, Tab or Esc closes. */
export function closeWhenLeft(menu) {
  const summary = menu.firstElementChild;
  addEventListener("click", ({ target }) => (menu.open &&= summary.contains(target)));
  menu.addEventListener("focusout", ({ relatedTarget: next }) => (menu.open &&= !next || menu.contains(next)));
  menu.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    menu.open = false;
    summary.focus();
  });
}

/** Asks in a dialog, and then awaits `act` with what was typed. If that fails, the dialog says why and stays. */
export function ask({ title, words = "", button, name }, act) {
  write($("question-title"), title);
  write($("question-words"), words);
  write($("question-yes"), button);
  write($("question-error"), "");
  Object.assign($("question-name"), { value: name ?? "", hidden: name === undefined, required: name !== undefined });
  $("question-form").onsubmit = async (event) => {
    event.preventDefault();
    try {
      await act($("question-name").value.trim());
      $("question").close();
    } catch ({ message }) {
      write($("question-error"), message);
    }
  };
  $("question").showModal();
}
