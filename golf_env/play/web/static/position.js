// Setting up a position of Golf by tapping its cards, and putting it to the coach.
//
// A position is {grids, discard, drawn, taken, seen, went_out, turn}, as typed_position.py reads them. The first
// grid is the mover's, and a cell is null, "K", or face down "(K)", "(drawn:K)", "(taken:K)" or "(?)".

import { get, post } from "./api.js";
import { cardName } from "./cards.js";
import { openDialog } from "./dialogs.js";
import { announce, button, el, fill, panel, setMenu, setSubtitle } from "./dom.js";
import { golfCard } from "./games/golf/pieces.js";
import { rankedMoves, withReason } from "./panels.js";
import { onKey } from "./presses.js";
import { loadGame, Room, rulesButton } from "./room.js";

const KEPT = "position"; // in the tab's own storage, so that a reload keeps it
const SWAPPED_IN = "(?)";
const SOURCES = { "": "The deal, or not sure", "drawn:": "The stock", "taken:": "The discards" };
const POLL = 400; // milliseconds

/** `source` says which rules: `{game, step}` or `{choice}`. Without a `position`, the last one that fits. */
export function setUpPosition(source, position = null, back = "") {
  sessionStorage.setItem(KEPT, JSON.stringify({ source, position, back }));
  location.hash = "position";
}

export async function positionScreen(root, signal) {
  const kept = JSON.parse(sessionStorage.getItem(KEPT));
  if (!kept) return location.replace("#");
  const { step, ...rules } = kept.source;
  const [blank, game] = await Promise.all([post("position", rules), loadGame("golf")]);
  if (signal.aborted) return;

  const empty = () => ({
    grids: structuredClone(blank.table.grids),
    discard: null,
    drawn: null,
    taken: null,
    seen: [],
    went_out: null,
    turn: null,
  });
  const room = new Room(root);
  const table = game.createTable(room.felt, {});
  const [coach, others] = [el("div", { hidden: true }), el("div")];
  fill(room.side, coach, others);
  const { rows, columns, ranks, private: isPrivate, place_face_up: faceUp } = blank.table;
  const shape = JSON.stringify([KEPT, blank.seats.length, rows, columns, ranks, isPrivate, faceUp]);
  let position = kept.position ?? JSON.parse(sessionStorage.getItem(shape)) ?? empty();
  let ticket = null; // of the play-out that is under way
  let latest = 0; // counts changes and questions, so that a late answer is dropped

  function change(changes) {
    position = { ...position, ...changes };
    sessionStorage.setItem(KEPT, JSON.stringify({ ...kept, position }));
    if (rules.choice) sessionStorage.setItem(shape, JSON.stringify(position));
    dropQuestion();
    coach.hidden = true;
    draw();
    if (Object.keys(changes).join() !== "turn") fill(others, otherFacts(blank, position, change)); // it is being typed
    say("Tap any card to change it. It is your turn.");
  }

  function dropQuestion() {
    latest++;
    if (ticket) post(`advice/${ticket}/cancel`).catch(() => {}); // a server that is gone has stopped too
    ticket = null;
  }

  function draw() {
    const { grids, discard } = position;
    table.show({ ...blank, table: laidOut(blank.table, position) });
    const offer = (slot, pick, verb = "change") => {
      const run = async () => {
        const changes = await pick();
        if (changes) change(changes);
      };
      slot.offer({ verb, quiet: true, run });
    };
    const { pile, hand, grids: cells } = table.places;
    offer(pile, () => pickCard(blank.table, "The top discard", (rank) => ({ discard: rank }), discard && "None"));
    offer(hand, () => pickHeld(blank.table, position));
    for (const [seat, slots] of cells.entries()) {
      for (const [cell, slot] of slots.entries()) {
        const changed = (card) => ({ grids: grids.with(seat, grids[seat].with(cell, card)) });
        const swapped = grids[seat][cell] === SWAPPED_IN;
        const pick = () => pickCell(blank.table, seat, grids[seat][cell], changed);
        offer(slot, pick, swapped ? "swapped in, change" : "change");
        slot.element.classList.toggle("changed", swapped);
      }
    }
  }

  function say(now) {
    const buttons = [
      { label: "Clear", run: () => change(empty()) },
      { label: "Play it out", run: () => ask(true) },
      { label: "Ask the coach", key: "H", primary: true, run: () => ask(false) },
    ];
    room.prompt({ now, buttons, yours: true });
    announce(now);
  }

  async function ask(playOut) {
    dropQuestion();
    const asked = latest;
    if (playOut) follow((ticket = crypto.randomUUID()));
    try {
      const question = { ...kept.source, position, play_out: playOut, ticket: ticket ?? "" };
      const { moves, source, in_chances: inChances } = await post("advice", question);
      if (asked !== latest) return;
      fill(coach, panel("Coach", rankedMoves(moves, { inChances }), el("p.footnote", {}, source))).hidden = false;
      table.mark([{ action: moves[0].action, label: "Best", kind: "best" }]);
      say(`Coach: ${withReason(moves[0])}.`);
    } catch (error) {
      if (asked === latest) say(error.message);
    } finally {
      if (asked === latest) ticket = null;
    }
  }

  /** Shows how far a play-out has got, for as long as it is the one under way. */
  async function follow(mine) {
    const [bar, figure] = [el("progress", { "aria-label": "Played out" }), el("span")];
    const cancel = { label: "Cancel", key: "Esc", run: () => change({}) };
    room.prompt({ before: [bar, figure], now: "Playing each move out…", buttons: [cancel], yours: true });
    announce("Playing each move out.");
    while (ticket === mine) {
      const progress = await get(`advice/${mine}`).catch(() => null); // the question itself will complain
      if (progress?.done) Object.assign(bar, { max: progress.of, value: progress.done });
      if (progress) fill(figure, ` ${bar.value} of ${progress.of} times`);
      await new Promise((done) => setTimeout(done, POLL));
    }
  }

  signal.addEventListener("abort", dropQuestion);
  setSubtitle("A position", blank.title);
  setMenu(rulesButton(blank, "Keys: H asks the coach."), el("a.button", { href: `#${kept.back}` }, "Back"));
  onKey(signal, (name) => room.key(name));
  change({});
}

/** The position as the table draws one. */
function laidOut(table, { grids, discard, drawn, taken, seen, went_out }) {
  const held = drawn ?? taken ?? null;
  return {
    ...table,
    grids: grids.map((grid) => grid.map((cell) => cell?.match(/(\w+)\)?$/)?.[1] ?? null)),
    went_out,
    face_up: grids.map((grid) => grid.map((cell) => cell !== null && !cell.startsWith("("))),
    discards: discard ? [discard] : [],
    held,
    phase: drawn ? "drawn" : taken ? "taken" : "choose",
    stock_size: Math.max(table.stock_size - seen.length - (taken && !discard ? 0 : held ? 1 : 0), 0),
  };
}

function cardButton(table, rank, label, onclick) {
  return el("button.slot", { type: "button", "aria-label": label, onclick }, golfCard(table, rank));
}

/** Resolves to `chosen(rank)`, to `chosen(null)` for the answer called `none`, or to undefined for no change. */
function pickCard(table, title, chosen, none = null, more = () => null) {
  return openDialog(title, (answer) => [
    more(answer),
    el(
      "div.card-row",
      {},
      table.ranks.map((rank) => cardButton(table, rank, cardName(rank), () => answer(chosen(rank)))),
    ),
    el(
      "div.answers",
      {},
      none && button({ label: none, run: () => answer(chosen(null)) }),
      button({ label: "Cancel", run: () => answer() }),
    ),
  ]);
}

function pickHeld(table, { drawn, taken }) {
  const wasTaken = el("input", { type: "checkbox", checked: Boolean(taken) });
  const chosen = (rank) => (wasTaken.checked ? { drawn: null, taken: rank } : { drawn: rank, taken: null });
  const more = () => el("label.field", {}, "I took it from the discards", wasTaken);
  return pickCard(table, "The card in your hand", chosen, (drawn || taken) && "None yet", more);
}

/** Where cards are placed face down, it matters who has seen each, and so where it came from. */
function pickCell(table, seat, cell, changed) {
  const placedDown = !table.place_face_up;
  const faceDown = el("input", { type: "checkbox", checked: cell ? cell.startsWith("(") : placedDown });
  const option = ([value, label]) => el("option", { value, selected: cell?.startsWith(`(${value}`) }, label);
  const source = el("select", {}, Object.entries(SOURCES).map(option));
  const chosen = (rank) => changed(rank && faceDown.checked ? `(${source.value}${rank})` : rank);
  const more = (answer) => [
    table.private && el("label.field", {}, "It lies face down, but I know it", faceDown),
    placedDown && seat === 0 && el("label.field", {}, "It came from", source),
    placedDown && seat > 0 && button({ label: "Swapped in, unseen", run: () => answer(changed(SWAPPED_IN)) }),
  ];
  return pickCard(table, "Which card?", chosen, "Unknown", more);
}

/** What the table does not show: the cards under the top discard, who has gone out, and the turn. */
function otherFacts({ table, seats }, { seen, went_out: wentOut, turn }, change) {
  const buried = seen.map((rank, place) =>
    cardButton(table, rank, `Remove ${cardName(rank)}`, () => change({ seen: seen.toSpliced(place, 1) })),
  );
  const add = async () => {
    const changes = await pickCard(table, "An earlier discard", (rank) => ({ seen: [...seen, rank] }));
    if (changes) change(changes);
  };
  const onchange = ({ target }) => change({ went_out: target.selectedIndex || null });
  const oninput = ({ target }) => change({ turn: target.value === "" ? null : target.valueAsNumber });
  const names = seats.map(({ name }, seat) => el("option", { selected: seat === wentOut }, seat ? name : "Nobody"));
  const turns = el("input", { type: "number", min: 0, value: turn, placeholder: "As few as possible", oninput });
  return panel(
    "Earlier in the hole",
    el("div.card-row.small", {}, buried),
    button({ label: "Add a discard", run: add }),
    el("p.footnote", {}, "The coach knows that these cannot be drawn. Tap one to remove it."),
    el("label.field", {}, "Who has gone out", el("select", { onchange }, names)),
    el("label.field", {}, "Turns played, by all together", turns),
  );
}
