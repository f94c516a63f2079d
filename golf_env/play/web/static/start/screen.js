// The start screen: the saved games, and the rules and seats of a new one.

import { get, post } from "../api.js";
import { card } from "../cards.js";
import { button, el, fill, panel, setMenu, setSubtitle } from "../dom.js";
import { setUpPosition } from "../position.js";
import { RulesChooser } from "./rules.js";
import { savedGames } from "./saved.js";
import { Seats } from "./seats.js";
import { trends } from "./trend.js";

const FAN = [["K", "gold"], ["A", "green"], ["X", "gold"], [null]];
const LAST_SETUP = "setup";

export async function startScreen(root, signal) {
  const lobby = await get("lobby");
  if (signal.aborted) return;

  // The last game's choices are offered again, unless the command line now asks for something else.
  const asked = JSON.stringify([lobby.presets.find(({ id }) => id === lobby.preset), lobby.seats]);
  const last = JSON.parse(localStorage.getItem(LAST_SETUP));
  const rules = new RulesChooser(lobby, { players: () => seats.count, changed: rulesChanged, complain });
  const setup = last?.asked === asked && rules.find(last.preset) ? last : lobby;
  const seats = new Seats(setup.seats, preview);
  const complaint = el("p.bad.complaint", { role: "alert" });
  const deal = el("button.button.primary", { type: "submit" });
  const position = button({ label: "Set up a position for the coach", run: setUp });
  const choice = () => ({ ...rules.choice, players: seats.count });
  let previews = 0;

  function complain({ message = "", field = null } = {}, show = false) {
    fill(complaint, message);
    rules.blame(field, show);
  }

  /** The server explains the rules as they stand. Resolves to what is wrong with them, if anything. */
  async function preview() {
    const mine = ++previews;
    fill(deal, seats.onlyBots ? "Watch" : "Deal");
    try {
      const { about, legend, opponents, note } = await post("preview", choice());
      if (mine !== previews) return null;
      rules.explain([...about, ...legend]);
      seats.offer(opponents, note);
      complain({ message: seats.complaint ?? seats.notice });
      return null;
    } catch (error) {
      if (mine === previews) complain(error);
      return error;
    }
  }

  function rulesChanged(preset) {
    seats.limit(preset.max_seats);
    position.hidden = !preset.has_positions;
    preview();
  }

  async function setUp() {
    const problem = await preview();
    if (problem) complain(problem, true);
    else setUpPosition({ choice: choice() });
  }

  async function start(event) {
    event.preventDefault();
    deal.disabled = true;
    try {
      const seen = seats.chosen();
      const problem = await preview(); // the opponents on offer may have changed with the rules
      if (problem) throw problem;
      const swapped = seats.chosen().some(({ agent }, seat) => ![null, agent].includes(seen[seat].agent));
      if (swapped || seats.complaint) return seats.element.scrollIntoView({ block: "center" });
      const { id } = await post("games", { ...rules.choice, seats: seats.chosen() });
      if (!seats.onlyBots)
        localStorage.setItem(LAST_SETUP, JSON.stringify({ ...rules.choice, seats: seats.list, asked }));
      if (!signal.aborted) location.hash = `play/${id}`;
    } catch (error) {
      complain(error, true);
    } finally {
      deal.disabled = false;
    }
  }

  const players = panel("Players", seats.element, el("div.launch", {}, complaint, rules.length, deal));
  setSubtitle();
  setMenu();
  fill(
    root,
    el(
      "form.start",
      { onsubmit: start, novalidate: true },
      welcome(),
      el("div.history", {}, savedGames(lobby), trends(lobby.trends)),
      panel("Game", rules.list),
      el("div.columns", {}, el("div.stack", {}, players, position), rules.panel),
    ),
  );
  rules.open(setup.preset, setup.options);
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
