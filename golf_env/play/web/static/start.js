// The start screen: choose the rules and who sits where.

import { post } from "./api.js";
import { card } from "./cards.js";
import { button, el, fill, panel, setMenu, setSubtitle, showProblem } from "./dom.js";
import { optionField } from "./options.js";
import { Seats } from "./seats.js";

const FAN = [["K", "gold"], ["A", "green"], ["X", "gold"], [null]];
const LAST_SETUP = "setup";

export function startScreen(root, lobby, signal) {
  const remembered = lobby.games.length > 0 && JSON.parse(sessionStorage.getItem(LAST_SETUP));
  const known = lobby.presets.some(({ id }) => id === remembered?.preset);
  const setup = known ? remembered : { preset: lobby.preset, options: {}, seats: lobby.seats };
  const seats = new Seats(setup.seats, preview);
  const [about, houseRules, length] = [el("ul.sentences"), el("div.options"), el("div")];
  const complaint = el("p.bad", { role: "alert" });
  const deal = el("button.button.primary", { type: "submit" }, "Deal");
  let previews = 0;

  /** The server explains the rules as they stand, or says what is wrong with them. */
  async function preview() {
    const mine = ++previews;
    try {
      const { preset, options } = setup;
      const answer = await post("preview", { preset, options, players: seats.count });
      if (mine !== previews) return;
      fill(
        about,
        answer.about.map((sentence) => el("li", {}, sentence)),
      );
      seats.offer(answer.opponents, answer.note);
      fill(complaint);
    } catch (error) {
      if (mine === previews) fill(complaint, error.message);
    }
  }

  function choose(preset, options) {
    Object.assign(setup, { preset: preset.id, options });
    seats.limit(preset.max_seats);
    const change = (name, value) => {
      options[name] = value;
      preview();
    };
    const [first, ...others] = preset.options.map((option) =>
      optionField(option, options[option.name], change),
    );
    fill(length, first);
    fill(houseRules, others);
    preview();
  }

  async function start(event) {
    event.preventDefault();
    deal.disabled = true;
    try {
      await preview(); // the opponents on offer may have changed with the rules
      const { id } = await post("games", { ...setup, seats: seats.chosen() });
      sessionStorage.setItem(LAST_SETUP, JSON.stringify({ ...setup, seats: seats.list }));
      if (!signal.aborted) location.hash = `play/${id}`;
    } catch (error) {
      showProblem(error.message);
      deal.disabled = false;
    }
  }

  const presets = lobby.presets.map((preset) => presetChoice(preset, preset.id === setup.preset, choose));
  const rules = panel("The rules", about, el("details", {}, el("summary", {}, "House rules"), houseRules));
  const players = panel("Players", seats.element, complaint, el("div.launch", {}, length, deal));
  setSubtitle();
  setMenu();
  fill(
    root,
    el(
      "form.start",
      { onsubmit: start, novalidate: true },
      welcome(),
      lobby.games.length > 0 && panel("Your games", el("div.ongoing", {}, lobby.games.map(gameLink))),
      panel("Game", el("div.presets", { role: "radiogroup", "aria-label": "Game" }, presets)),
      el("div.columns", {}, players, rules),
    ),
  );
  choose(
    lobby.presets.find(({ id }) => id === setup.preset),
    setup.options,
  );
}

function welcome() {
  const cards = FAN.map(([rank, tone], place) =>
    el("span.slot", { "--place": place - 1.5 }, card(rank, { tone })),
  );
  const words = [
    el("h1", {}, "Pull up a chair"),
    el("p", {}, "Play a round, ask the coach, and learn from it."),
  ];
  return el("div.welcome", {}, el("div", {}, words), el("div.fan", {}, cards));
}

function presetChoice(preset, checked, choose) {
  const [rows, columns] = preset.miniature;
  return el(
    "label.preset",
    {},
    el("input", {
      type: "radio",
      name: "preset",
      value: preset.id,
      checked,
      onchange: () => choose(preset, {}),
    }),
    el(
      "span.miniature",
      { "--columns": columns },
      Array.from({ length: rows * columns }, () => el("i")),
    ),
    el("span", {}, el("b", {}, preset.title), el("small", {}, preset.summary)),
  );
}

function gameLink({ id, title, names, over }) {
  const label = `${over ? "Review" : "Continue"} ${title}: ${names.join(", ")}`;
  return button({ label, run: () => (location.hash = `${over ? "review" : "play"}/${id}`) });
}
