// The start screen: the saved games, and the rules and seats of a new one.

import { get, post } from "../api.js";
import { card } from "../cards.js";
import { button, el, fill, panel, setMenu, setSubtitle } from "../dom.js";
import { setUpPosition } from "../position.js";
import { RulesChooser } from "./rules.js";
import { SavedGames } from "./saved.js";
import { Seats } from "./seats.js";

const FAN = [["K", "gold"], ["A", "green"], ["X", "gold"], [null]];
const LAST_SETUP = "setup";
const DRAFT = "draft"; // in the tab's own storage, until it is dealt

export async function startScreen(root, signal) {
  const lobby = await get("lobby");
  if (signal.aborted) return;

  // What was last entered or dealt is offered again, unless the command line now asks for something else.
  const asked = JSON.stringify([lobby.presets.find(({ id }) => id === lobby.preset), lobby.seats]);
  const earlier = [sessionStorage.getItem(DRAFT), localStorage.getItem(LAST_SETUP)].map((text) => JSON.parse(text));
  const rules = new RulesChooser(lobby, {
    players: () => seats.count,
    chosen: rulesChosen,
    check: preview,
    complain: (error) => complain(error, true),
    renamed: () => saved.refresh(),
  });
  const setup = earlier.find((each) => each?.asked === asked && rules.find(each.preset)) ?? lobby;
  const usualSeats = structuredClone((earlier[1]?.asked === asked ? earlier[1] : lobby).seats);
  const seats = new Seats(setup.seats, preview);
  const complaint = el("p.bad.complaint", { role: "alert" });
  const deal = button({ label: "Deal", primary: true, run: start });
  const saved = new SavedGames(lobby);
  const position = button({ label: "Set up a position for the coach", run: setUp });
  const choice = () => ({ ...rules.choice, players: seats.count });
  let previews = 0;

  function keepDraft() {
    sessionStorage.setItem(DRAFT, JSON.stringify({ ...rules.draft, seats: seats.all, asked }));
  }

  function complain({ message = "", field = null } = {}, show = false) {
    fill(complaint, message);
    rules.blame(field, show);
  }

  /** The server explains the rules as they stand. Resolves to what is wrong with them, if anything. */
  async function preview() {
    const mine = ++previews;
    keepDraft();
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

  function rulesChosen(preset) {
    seats.limit(preset.max_seats);
    position.hidden = !preset.has_positions;
    preview();
  }

  async function setUp() {
    const problem = await preview();
    if (problem) complain(problem, true);
    else setUpPosition({ choice: choice() });
  }

  async function start() {
    deal.disabled = true;
    try {
      const seen = seats.chosen();
      const problem = await preview(); // the opponents on offer may have changed with the rules
      if (problem) throw problem;
      const swapped = seats.chosen().some(({ agent }, seat) => ![null, agent].includes(seen[seat].agent));
      if (swapped || seats.complaint) return seats.element.scrollIntoView({ block: "center" });
      const { id } = await post("games", { ...rules.choice, seats: seats.chosen() });
      // Watching bots leaves the seats as they were for playing, but the rules that were entered stay.
      const seated = seats.onlyBots ? usualSeats : seats.list;
      localStorage.setItem(LAST_SETUP, JSON.stringify({ ...rules.choice, seats: seated, asked }));
      sessionStorage.removeItem(DRAFT);
      if (!signal.aborted) location.hash = `play/${id}`;
    } catch (error) {
      complain(error, true);
    } finally {
      deal.disabled = false;
    }
  }

  setSubtitle();
  setMenu();
  fill(
    root,
    el(
      "div.start",
      { oninput: keepDraft },
      welcome(),
      saved.element,
      panel("Game", rules.list),
      el("div.columns", {}, el("div.stack", {}, panel("Players", seats.element), position), rules.panel),
      el("div.launch", {}, complaint, rules.length, deal),
    ),
  );
  rules.open(setup);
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
