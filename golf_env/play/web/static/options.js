// One house rule as a form field. The server describes each option and checks its value.

import { el } from "./dom.js";

export function optionField({ name, label, value: usual, choices }, given, change) {
  const value = given ?? usual;
  const onchange = ({ target }) => change(name, target.type === "checkbox" ? target.checked : target.value);
  let control;
  if (choices) {
    const option = ([id, text]) => el("option", { value: id, selected: id === value }, text);
    control = el("select", { name, onchange }, choices.map(option));
  } else if (typeof usual === "boolean") {
    control = el("input", { name, onchange, type: "checkbox", checked: value });
  } else {
    control = el("input", { name, onchange, value, type: typeof usual === "number" ? "number" : "text" });
  }
  return el("label.field", {}, label, control);
}
