// Setting up a position of Golf by tapping its cards, and putting it to the coach.
//
// A position is {grids, discard, drawn, seen, went_out}. The first grid is the mover's, and null is an unknown card.
// A known card that lies face down is in brackets: "(K)".

import { post } from "./api.js";
import { cardName } from "./cards.js";
import { openDialog } from "./dialogs.js";
import { announce, button, el, fill, panel, setMenu, setSubtitle } from "./dom.js";
import { golfCard } from "./games/golf/pieces.js";
import { rankedMoves, withReason } from "./panels.js";
import { onKey } from "./presses.js";
import { loadGame, Room, rulesButton } from "./room.js";

const KEPT = "position"; // in the tab's own storage, so that a reload keeps it

/** `source` says which rules: `{game}` or `{choice}`. Without a `position` the table starts empty. */
export function setUpPosition(source, position = null, back = "") {
  sessionStorage.setItem(KEPT, JSON.stringify({ source, position, back }));
  location.hash = "position";
}

export async function positionScreen(root, signal) {
  const kept = JSON.parse(sessionStorage.getItem(KEPT));
  if (!kept) return location.replace("#");
  const [blank, game] = await Promise.all([post("position", kept.source), loadGame("golf")]);
  if (signal.aborted) return;

  const empty = () => ({
    grids: structuredClone(blank.table.grids),
    discard: null,
    drawn: null,
    seen: [],
    went_out: null,
  });
  const room = new Room(root);
  const table = game.createTable(room.felt, {});
  const [coach, others] = [el("div", { hidden: true }), el("div")];
  fill(room.side, coach, others);
  let position = kept.position ?? empty();
  let latest = 0; // counts changes and questions, so that a late answer is dropped

  function change(changes) {
    position = { ...position, ...changes };
    sessionStorage.setItem(KEPT, JSON.stringify({ ...kept, position }));
    latest++;
    coach.hidden = true;
    draw();
    fill(others, otherFacts(blank, position, change));
    say("Tap any card to change it. It is your turn.");
  }

  function draw() {
    const { grids, discard, drawn } = position;
    table.show({ ...blank, table: laidOut(blank.table, position) });
    const offer = (slot, title, none, changed, inGrid = false) => {
      const run = async () => {
        const rank = await pickCard(blank.table, title, none, inGrid);
        if (rank !== undefined) change(changed(rank));
      };
      slot.offer({ verb: "change", quiet: true, run });
    };
    const { pile, hand, grids: cells } = table.places;
    offer(pile, "The top discard", discard && "None", (rank) => ({ discard: rank }));
    offer(hand, "The card that you drew", drawn && "Not drawn yet", (rank) => ({ drawn: rank }));
    for (const [seat, slots] of cells.entries()) {
      for (const [cell, slot] of slots.entries()) {
        const changed = (card) => ({ grids: grids.with(seat, grids[seat].with(cell, card)) });
        offer(slot, "Which card?", "Unknown", changed, true);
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
    const asked = ++latest;
    if (playOut) say("Playing each move out…");
    try {
      const { moves, source } = await post("advice", { ...kept.source, position, play_out: playOut });
      if (asked !== latest || signal.aborted) return;
      fill(coach, panel("Coach", rankedMoves(moves), el("p.footnote", {}, source))).hidden = false;
      table.mark([{ action: moves[0].action, label: "Best", kind: "best" }]);
      say(`Coach: ${withReason(moves[0])}.`);
    } catch (error) {
      say(error.message);
    }
  }

  setSubtitle("A position", blank.title);
  setMenu(rulesButton(blank, "Keys: H asks the coach."), el("a.button", { href: `#${kept.back}` }, "Back"));
  onKey(signal, (name) => room.key(name));
  change({});
}

/** The position as the table draws one. */
function laidOut(table, { grids, discard, drawn, seen, went_out }) {
  return {
    ...table,
    grids: grids.map((grid) => grid.map((cell) => cell?.replace(/[()]/g, "") ?? null)),
    went_out,
    face_up: grids.map((grid) => grid.map((cell) => cell !== null && !cell.startsWith("("))),
    discards: discard ? [discard] : [],
    held: drawn,
    phase: drawn ? "drawn" : "choose",
    stock_size: Math.max(table.stock_size - seen.length - (drawn ? 1 : 0), 0),
  };
}

function cardButton(table, rank, label, onclick) {
  return el("button.slot", { type: "button", "aria-label": label, onclick }, golfCard(table, rank));
}

/** Resolves to a rank, to null for the choice called `none`, or to undefined for no change. */
function pickCard(table, title, none, inGrid = false) {
  const mayHide = inGrid && table.private;
  const faceDown = el("input", { type: "checkbox", checked: mayHide && !table.place_face_up });
  return openDialog(title, (answer) => [
    el(
      "div.card-row",
      {},
      table.ranks.map((rank) =>
        cardButton(table, rank, cardName(rank), () => answer(faceDown.checked ? `(${rank})` : rank)),
      ),
    ),
    mayHide && el("label.field", {}, faceDown, " It lies face down, but I know it"),
    el(
      "div.answers",
      {},
      none && button({ label: none, run: () => answer(null) }),
      button({ label: "Cancel", run: () => answer() }),
    ),
  ]);
}

/** What the table does not show: the cards under the top discard, and who has gone out. */
function otherFacts({ table, seats }, { seen, went_out: wentOut }, change) {
  const buried = seen.map((rank, place) =>
    cardButton(table, rank, `Remove ${cardName(rank)}`, () => change({ seen: seen.toSpliced(place, 1) })),
  );
  const add = async () => {
    const rank = await pickCard(table, "An earlier discard");
    if (rank) change({ seen: [...seen, rank] });
  };
  const onchange = ({ target }) => change({ went_out: target.selectedIndex || null });
  const names = seats.map(({ name }, seat) =>
    el("option", { selected: seat === wentOut }, seat ? name : "Nobody"),
  );
  return panel(
    "Earlier discards",
    el("div.card-row.small", {}, buried),
    button({ label: "Add a card", run: add }),
    el("p.footnote", {}, "The coach knows that these cannot be drawn. Tap one to remove it."),
    el("label.field", {}, "Who has gone out", el("select", { onchange }, names)),
  );
}
