// The start screen's choice of rules: a family's own, a preset or a recipe, and changes to it.

import { post } from "../api.js";
import { agrees } from "../dialogs.js";
import { button, el, fill, listOf, panel, showProblem } from "../dom.js";
import { optionField, optionGroups } from "./options.js";

export class RulesChooser {
  list = el("div", { role: "radiogroup", "aria-label": "Game" });
  length = el("div");
  #about = el("div");
  #fields = el("div");
  #name = el("input", { type: "text", maxlength: 40, placeholder: "Grandma's Golf" });
  #houseRules = el(
    "details",
    {},
    el("summary", {}, "House rules"),
    this.#fields,
    el(
      "div.keep",
      { onkeydown: (event) => event.key === "Enter" && event.target === this.#name && this.#keep(event) },
      el("label.field", {}, "A name for these rules", this.#name),
      button({ label: "Remember them", run: (event) => this.#keep(event) }),
    ),
  );
  panel = panel("The rules", this.#about, this.#houseRules);
  #lengths = {}; // a length that somebody chose outlasts a change of preset

  /** `host` has `players()`, `changed(preset)` and `complain(error)`. */
  constructor(lobby, host) {
    Object.assign(this, { lobby, host });
  }

  get choice() {
    return { preset: this.preset.id, options: this.options };
  }

  find(id) {
    const { kept, presets, recipes } = this.lobby;
    return [...kept, ...presets, ...recipes].find((each) => each.id === id);
  }

  open(id, options = {}) {
    this.preset = this.find(id);
    this.#drawList();
    this.#choose(this.preset, options);
  }

  explain(sentences) {
    fill(this.#about, listOf("ul.sentences", sentences));
  }

  /** Marks the field that the server objects to, and no other. With `show`, it is brought into view. */
  blame(name, show = false) {
    for (const field of [this.length, this.#fields].flatMap((part) => [...part.querySelectorAll("[name]")])) {
      field.ariaInvalid = field.name === name ? "true" : null;
      if (!show || field.name !== name) continue;
      this.#houseRules.open ||= this.#fields.contains(field);
      field.scrollIntoView({ block: "center" });
    }
  }

  #choose(preset, given) {
    const [length, ...others] = preset.options;
    const options = { [length.name]: this.#lengths[length.name], ...given };
    Object.assign(this, { preset, options });
    this.#lengths[length.name] = options[length.name];
    const change = (name, value) => {
      options[name] = value;
      if (name === length.name) this.#lengths[name] = value;
      this.host.changed(preset);
    };
    fill(this.length, optionField(length, options[length.name], change));
    fill(this.#fields, optionGroups(others, options, change));
    this.host.changed(preset);
  }

  #drawList() {
    const { kept, presets, recipes } = this.lobby;
    const tile = (preset) => this.#tile(preset, kept.includes(preset));
    const variants = [el("summary", {}, "Common variants"), el("div.presets", {}, recipes.map(tile))];
    fill(
      this.list,
      el("div.presets", {}, [...kept, ...presets].map(tile)),
      el("details", { open: recipes.includes(this.preset) }, variants),
    );
  }

  #tile(preset, kept) {
    const [rows, columns] = preset.miniature;
    const [checked, onchange] = [preset === this.preset, () => this.#choose(preset, {})];
    const onclick = () => this.#forget(preset);
    return el(
      "label.preset",
      {},
      el("input", { type: "radio", name: "preset", value: preset.id, checked, onchange }),
      el(
        "span.miniature",
        { "--columns": columns },
        Array.from({ length: rows * columns }, () => el("i")),
      ),
      el("span", {}, el("b", {}, preset.title), el("small", {}, preset.summary)),
      kept && el("button.button", { type: "button", "aria-label": `Forget ${preset.title}`, onclick }, "×"),
    );
  }

  async #keep(event) {
    event.preventDefault(); // Enter in a field would deal
    try {
      const choice = { ...this.choice, players: this.host.players() };
      const { id, kept } = await post("house-rules", { name: this.#name.value, choice });
      this.lobby.kept = kept;
      this.open(id);
      this.list.querySelector(":checked").scrollIntoView({ block: "center" });
    } catch (error) {
      this.host.complain(error);
    }
  }

  async #forget({ id, title }) {
    const text = `“${title}” will no longer be offered. Games that were played by them are kept.`;
    if (!(await agrees({ title: "Forget these rules?", text, yes: "Forget them" }))) return;
    try {
      this.lobby.kept = (await post(`house-rules/${id}/forget`)).kept;
      if (this.preset.id === id) this.open(this.lobby.preset);
      else this.open(this.preset.id, this.options);
    } catch (error) {
      showProblem(error.message);
    }
  }
}
