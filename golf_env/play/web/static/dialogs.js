// What opens over a screen: something to read, or a question.

import { button, el, fill } from "./dom.js";

/** Resolves to the answer, or to undefined if it is dismissed. `content(answer)` makes what it holds. */
export function openDialog(title, content) {
  return new Promise((resolve) => {
    const dialog = el("dialog.panel", { "aria-label": title, onclose: () => answer() });
    function answer(value) {
      dialog.close();
      dialog.remove();
      resolve(value);
    }
    // Unless something else asks for the focus, the heading has it, so that a long text opens at its top.
    fill(dialog, el("h2", { tabindex: -1 }, title), content(answer));
    document.body.append(dialog);
    dialog.showModal();
    (dialog.querySelector(".primary") ?? dialog.firstChild).focus();
  });
}

export const showDialog = (title, ...content) =>
  openDialog(title, (answer) => [content, button({ label: "Close", run: () => answer() })]);

/** Whether the person agrees to `{title, text, yes}`. */
export const agrees = ({ title, text, yes }) =>
  openDialog(title, (answer) => [
    el("p", {}, text),
    el(
      "div.answers",
      {},
      button({ label: "Cancel", key: "Esc", run: () => answer(false) }),
      button({ label: yes, key: "Enter", primary: true, run: () => answer(true) }),
    ),
  ]);

export function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}
