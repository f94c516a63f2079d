// The start screen's list of seats. Each is `{name, agent}`, and a person's agent is "human".

import { button, el, fill } from "./dom.js";

const HUMAN = { id: "human", label: "A person" };
const NAMES = ["You", "Ada", "Ben", "Cleo", "Dev", "Eve", "Finn", "Gia", "Hugo"];

export class Seats {
  element = el("div");
  #opponents = [];
  #note = "";

  constructor(list, resized) {
    Object.assign(this, { list, resized });
    for (const seat of list) seat.name ||= this.#freeName(seat.agent);
  }

  get count() {
    return this.list.length;
  }

  /** Which opponents there are depends on the rules. A wish that cannot be met now is kept for later. */
  offer(opponents, note) {
    if (JSON.stringify([opponents, note]) === JSON.stringify([this.#opponents, this.#note])) return;
    [this.#opponents, this.#note] = [opponents, note];
    this.#draw();
  }

  /** Seats beyond the game's limit are given up. */
  limit(max) {
    [this.max, this.list] = [max, this.list.slice(0, max)];
    this.#draw();
  }

  chosen() {
    return this.list.map((seat) => ({ name: seat.name.trim(), agent: this.#agentOf(seat) }));
  }

  #agentOf({ agent }) {
    const offered = [HUMAN, ...this.#opponents].some(({ id }) => id === agent);
    return offered ? agent : this.#opponents.find((opponent) => opponent.default)?.id;
  }

  #freeName(agent) {
    return NAMES.slice(agent === HUMAN.id ? 0 : 1).find((name) =>
      this.list.every((seat) => seat.name !== name),
    );
  }

  /** With two people at the table, "You" no longer says who is meant. */
  #seat(seat, agent) {
    seat.agent = agent;
    const you = this.list.findIndex(({ name }) => name === NAMES[0]);
    if (you < 0 || this.list.filter((each) => each.agent === HUMAN.id).length < 2) return;
    this.element.querySelectorAll("input")[you].value = this.list[you].name = `Player ${you + 1}`;
  }

  #resize(list) {
    this.list = list;
    this.#draw();
    [...this.element.querySelectorAll("button:enabled")].at(-1).focus();
    this.resized();
  }

  #draw() {
    const agent = this.list.findLast((seat) => seat.agent !== HUMAN.id)?.agent ?? null;
    const add = () => this.#resize([...this.list, { name: this.#freeName(agent), agent }]);
    fill(
      this.element,
      el(
        "ol.seats",
        {},
        this.list.map((seat, index) => this.#row(seat, `Seat ${index + 1}`)),
      ),
      button({ label: "Add a player", run: add, disabled: this.count >= this.max }),
      el("p.footnote", {}, this.#note),
    );
  }

  #row(seat, title) {
    const option = ({ id, label }) =>
      el("option", { value: id, selected: id === this.#agentOf(seat) }, label);
    const oninput = ({ target }) => (seat.name = target.value);
    const onchange = ({ target }) => this.#seat(seat, target.value);
    const onclick = () => this.#resize(this.list.filter((other) => other !== seat));
    return el(
      "li",
      {},
      el("input", { type: "text", value: seat.name, maxlength: 20, "aria-label": `${title} name`, oninput }),
      el("select", { "aria-label": `${title} player`, onchange }, [HUMAN, ...this.#opponents].map(option)),
      el(
        "button.button",
        { type: "button", "aria-label": `Remove ${title}`, disabled: this.count <= 2, onclick },
        "×",
      ),
    );
  }
}
