// The start screen's choice of rules: a family's own, a preset or a recipe, and changes to it.

import { post } from "../api.js";
import { agrees } from "../dialogs.js";
import { button, el, fill, listOf, panel, showProblem } from "../dom.js";
import { optionField, optionGroups } from "./options.js";

export class RulesChooser {
  #tiles = el("div.presets");
  #recipes = el("div.presets");
  #variants = el("details", {}, el("summary", {}, "Common variants"), this.#recipes);
  list = el("div", { role: "radiogroup", "aria-label": "Game" }, this.#tiles, this.#variants);
  length = el("div", { onchange: () => this.host.check() });
  #about = el("div");
  #fields = el("div", { onchange: () => this.host.check() });
  #name = el("input", { type: "text", name: "name", maxlength: 40, placeholder: "Grandma's Golf" });
  #houseRules = el(
    "details",
    {},
    el("summary", {}, "House rules"),
    this.#fields,
    el(
      "div.keep",
      { onkeydown: ({ key, target }) => key === "Enter" && target === this.#name && this.#keep() },
      el("label.field", {}, "A name for these rules", this.#name),
      button({ label: "Remember them", run: () => this.#keep() }),
    ),
  );
  panel = panel("The rules", this.#about, this.#houseRules);
  #lengths = {}; // a length that somebody chose outlasts a change of preset
  #changed = null; // the latest `choice` with changes, which has a tile of its own

  /** `host` has `players()`, `chosen(preset)`, `check()`, `complain(error)` and `renamed()`. */
  constructor(lobby, host) {
    Object.assign(this, { lobby, host });
  }

  /** All that was entered, for `open`. */
  get draft() {
    return { ...this.choice, changed: this.#changed, name: this.#name.value };
  }

  get choice() {
    return { preset: this.preset.id, options: this.options };
  }

  find(id) {
    const { kept, presets, recipes } = this.lobby;
    return [...kept, ...presets, ...recipes].find((each) => each.id === id);
  }

  open({ preset, options = {}, changed = null, name = "" }) {
    [this.#changed, this.#name.value] = [changed, name];
    this.#houseRules.open ||= name !== "";
    this.#choose(this.find(preset), options);
    this.#variants.open ||= this.lobby.recipes.includes(this.preset);
    this.#drawList();
  }

  explain(sentences) {
    fill(this.#about, listOf("ul.sentences", sentences));
  }

  /** Marks the field that the server objects to, and no other. With `show`, it is brought into view. */
  blame(name, show = false) {
    for (const field of [this.length, this.panel].flatMap((part) => [...part.querySelectorAll("[name]")])) {
      field.ariaInvalid = field.name === name ? "true" : null;
      if (field.name !== name) continue;
      if (field === document.activeElement) field.scrollIntoView({ block: "nearest" }); // out from under the complaint
      if (!show) continue;
      this.#houseRules.open ||= this.#fields.contains(field);
      field.scrollIntoView({ block: "center" });
    }
  }

  get #isChanged() {
    const [, ...others] = this.preset.options;
    return others.some(({ name, value }) => String(this.options[name] ?? value) !== String(value));
  }

  #choose(preset, given) {
    const [length, ...others] = preset.options;
    const options = { ...given, [length.name]: this.#lengths[length.name] ?? given[length.name] };
    Object.assign(this, { preset, options });
    this.#lengths[length.name] = options[length.name];
    if (this.#isChanged) this.#changed = this.choice;
    const change = (name, value) => {
      options[name] = value;
      if (name === length.name) this.#lengths[name] = value;
      if (this.#isChanged) this.#changed = this.choice;
      else if (this.#changed?.options === options) this.#changed = null;
      this.#drawList();
    };
    fill(this.length, optionField(length, options[length.name], change));
    fill(this.#fields, optionGroups(others, options, change));
    this.host.chosen(preset);
  }

  #drawList() {
    const { kept, presets, recipes } = this.lobby;
    const tile = (preset) => {
      const checked = preset === this.preset && !this.#isChanged;
      const forget = { type: "button", "aria-label": `Forget ${preset.title}`, onclick: () => this.#forget(preset) };
      const extra = kept.includes(preset) && el("button.button", forget, "×");
      return tileFor(preset, checked, () => this.#choose(preset, {}), extra);
    };
    fill(this.#tiles, [...kept, ...presets].map(tile), this.#changedTile());
    fill(this.#recipes, recipes.map(tile));
  }

  #changedTile() {
    const base = this.find(this.#changed?.preset);
    if (!base) return null;
    const words = { id: "changed", title: "Your changes", summary: `House rules, starting from ${base.title}.` };
    return tileFor({ ...base, ...words }, this.#isChanged, () => this.#choose(base, this.#changed.options));
  }

  async #keep(replace = false) {
    try {
      const problem = await this.host.check(); // or its late answer would wipe a refusal
      if (problem) throw problem;
      const choice = { ...this.choice, players: this.host.players() };
      const { id, kept } = await post("house-rules", { name: this.#name.value, choice, replace });
      this.lobby.kept = kept;
      this.open({ preset: id, changed: this.#isChanged ? null : this.#changed });
      this.list.querySelector(":checked").scrollIntoView({ block: "center" });
      this.host.renamed();
    } catch (error) {
      if (error.field !== "replace") return this.host.complain(error);
      const text = `${error.message} To keep both, cancel and choose another name.`;
      if (await agrees({ title: "Replace those rules?", text, yes: "Replace them" })) await this.#keep(true);
    }
  }

  async #forget({ id, title }) {
    const text = `“${title}” will no longer be offered. Games that were played by them are kept.`;
    if (!(await agrees({ title: "Forget these rules?", text, yes: "Forget them" }))) return;
    try {
      this.lobby.kept = (await post(`house-rules/${id}/forget`)).kept;
      this.open({ ...this.draft, ...(this.preset.id === id && { preset: this.lobby.preset, options: {} }) });
      this.host.renamed();
    } catch (error) {
      showProblem(error.message);
    }
  }
}

function tileFor({ id, title, summary, miniature: [rows, columns] }, checked, onchange, extra = null) {
  return el(
    "label.preset",
    {},
    el("input", { type: "radio", name: "preset", value: id, checked, onchange }),
    el(
      "span.miniature",
      { "--columns": columns },
      Array.from({ length: rows * columns }, () => el("i")),
    ),
    el("span", {}, el("b", {}, title), el("small", {}, summary)),
    extra,
  );
}
