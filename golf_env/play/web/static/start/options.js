// House rules as form fields. The server describes each option and checks its value.

import { el } from "../dom.js";

/** `change(name, value)` is called at every keystroke. */
export function optionField({ name, label, example, value: usual, choices }, given, change) {
  const value = given ?? usual;
  const oninput = ({ target }) => change(name, target.type === "checkbox" ? target.checked : target.value);
  let control;
  if (choices) {
    const option = ([id, text]) => el("option", { value: id, selected: id === value }, text);
    control = el("select", { name, oninput }, choices.map(option));
  } else if (typeof usual === "boolean") {
    control = el("input", { name, oninput, type: "checkbox", checked: value });
  } else {
    const type = typeof usual === "number" ? "number" : "text";
    control = el("input", { name, oninput, value, type, placeholder: example });
  }
  return el("label.field", {}, label, control);
}

/** The `options` under their groups' headings, with the values in `given` where it has them. */
export function optionGroups(options, given, change) {
  const groups = [...new Set(options.map(({ group }) => group))];
  return groups.map((title) =>
    el(
      "fieldset.options",
      {},
      title && el("legend", {}, title),
      options
        .filter(({ group }) => group === title)
        .map((each) => optionField(each, given[each.name], change)),
    ),
  );
}
