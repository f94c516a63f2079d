// The start screen's list of seats. Each is `{name, agent, usual}`, and a person's agent is "human".

import { button, el, fill } from "../dom.js";

const HUMAN = { id: "human", label: "A person" };
const [YOU, ...NAMES] = ["You", "Ada", "Ben", "Cleo", "Dev", "Eve", "Finn", "Gia", "Hugo"];

const isPerson = ({ agent }) => agent === HUMAN.id;
const titled = (id) => id[0].toUpperCase() + id.slice(1);

export class Seats {
  element = el("div");
  notice = ""; // says that the usual opponent has changed
  #opponents = [];
  #note = "";
  #waiting = [];

  /** `changed` is called when a seat is added, removed or given to somebody else. */
  constructor(list, changed) {
    Object.assign(this, { list, changed });
    for (const seat of list) {
      seat.name ||= this.#freeName();
      seat.usual ??= seat.agent === null;
    }
  }

  get all() {
    return [...this.list, ...this.#waiting];
  }

  get count() {
    return this.list.length;
  }

  get onlyBots() {
    return !this.list.some(isPerson);
  }

  /** Why these seats cannot play, if they cannot. Nobody's choice is ever swapped for another. */
  get complaint() {
    const seat = this.list.find((each) => !this.#canPlay(each));
    return seat && `${titled(seat.agent)} cannot play these rules. Choose another player for ${seat.name}.`;
  }

  /** Which opponents there are depends on the rules. A seat that nobody chose for has the usual one. */
  offer(opponents, note) {
    const state = () => JSON.stringify([this.#opponents, this.#note, this.list]);
    const before = state();
    [this.#opponents, this.#note] = [opponents, note];
    for (const seat of this.list.filter(({ usual }) => usual)) {
      if (seat.agent !== null && seat.agent !== this.#usual) {
        this.notice = `With these rules, the usual opponent is ${titled(this.#usual)}.`;
      }
      seat.agent = this.#usual;
    }
    if (state() !== before) this.#draw();
  }

  /** Seats beyond the game's limit wait for a game that has room. */
  limit(max) {
    if (max === this.max) return;
    [this.max, this.list, this.#waiting] = [max, this.all.slice(0, max), this.all.slice(max)];
    this.#draw();
  }

  chosen() {
    return this.list.map(({ name, agent }) => ({ name: name.trim(), agent }));
  }

  get #usual() {
    return this.#opponents.find((opponent) => opponent.default)?.id ?? null;
  }

  #canPlay({ agent }) {
    return agent === null || [HUMAN, ...this.#opponents].some(({ id }) => id === agent);
  }

  #freeName() {
    return NAMES.find((name) => this.list.every((seat) => seat.name !== name));
  }

  /** "You" is only ever the one person at the table. A name that somebody typed is left alone. */
  #rename(newcomer) {
    const people = this.list.filter(isPerson);
    const unnamed = (seat) =>
      /^Player \d$/.test(seat.name) || (seat === newcomer && NAMES.includes(seat.name));
    this.list.forEach((seat, index) => {
      if (seat.name === YOU && !isPerson(seat)) seat.name = this.#freeName();
      else if (seat.name === YOU && people.length > 1) seat.name = `Player ${index + 1}`;
    });
    if (people.length === 1 && !people[0].typed && unnamed(people[0])) people[0].name = YOU;
  }

  /** Gives the `seats` to `agent`, and keeps the focus where it was. */
  #give(seats, agent, usual = false) {
    const focused = document.activeElement.ariaLabel;
    for (const seat of seats) Object.assign(seat, { agent, usual });
    this.notice = "";
    this.#rename(seats[0]);
    this.#draw();
    [...this.element.querySelectorAll("select")].find(({ ariaLabel }) => ariaLabel === focused)?.focus();
    this.changed();
  }

  #resize(list) {
    const byKeyboard = this.element.contains(document.activeElement);
    this.list = list;
    this.#rename();
    this.#draw();
    if (byKeyboard) this.element.querySelector(".more-seats :enabled")?.focus();
    this.changed();
  }

  #draw() {
    const { agent = this.#usual, usual = true } = this.list.findLast((seat) => !isPerson(seat)) ?? {};
    const add = () => this.#resize([...this.list, { name: this.#freeName(), agent, usual }]);
    const watch = () => this.#give(this.list.filter(isPerson), this.#usual, true);
    fill(
      this.element,
      el(
        "ol.seats",
        {},
        this.list.map((seat, index) => this.#row(seat, `Seat ${index + 1}`)),
      ),
      el(
        "div.more-seats",
        {},
        button({ label: "Add a player", run: add, disabled: this.count >= this.max }),
        button({ label: "Only bots, to watch", run: watch, disabled: this.onlyBots }),
      ),
      el("p.footnote", {}, this.#note),
    );
  }

  #row(seat, title) {
    const unfit = !this.#canPlay(seat) && this.#opponents.length > 0;
    const wish = unfit ? [{ id: seat.agent, label: `${titled(seat.agent)}: not for these rules` }] : [];
    const option = ({ id, label }) => el("option", { value: id, selected: id === seat.agent }, label);
    const oninput = ({ target }) => Object.assign(seat, { name: target.value, typed: true });
    const onchange = ({ target }) => this.#give([seat], target.value);
    const onclick = () => this.#resize(this.list.filter((other) => other !== seat));
    const player = { "aria-label": `${title} player`, "aria-invalid": unfit && "true", onchange };
    return el(
      "li",
      {},
      el("input", { type: "text", value: seat.name, maxlength: 20, "aria-label": `${title} name`, oninput }),
      el("select", player, [HUMAN, ...wish, ...this.#opponents].map(option)),
      el(
        "button.button",
        { type: "button", "aria-label": `Remove ${title}`, disabled: this.count <= 2, onclick },
        "×",
      ),
    );
  }
}
