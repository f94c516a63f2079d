// The side panels: scorecard, log and ranked moves.

import { el, fill, listOf, lost, points } from "./dom.js";
import { victors } from "./pieces.js";

const MAX_RANKED = 5;
const ROWS_AHEAD = 9; // a scorecard shows this many rows before they are played

export function scorecard({ seats, holes, totals, round, lowest_wins: lowestWins }) {
  const figures = (scores, contested) => {
    const best = (lowestWins ? Math.min : Math.max)(...scores);
    return scores.map((score) => el(contested && score === best ? "td.best" : "td", {}, points(score)));
  };
  const rows = Array.from({ length: Math.max(round.number, Math.min(round.of, ROWS_AHEAD)) }, (_, index) =>
    el(
      index + 1 === round.number ? "tr.current" : "tr",
      {},
      el("th", { scope: "row" }, index + 1),
      holes[index] ? figures(holes[index], true) : seats.map(() => el("td")),
    ),
  );
  const names = seats.map(({ name }) => el("th", { scope: "col", title: name }, name));
  const table = el(
    seats.length > 4 ? "table.figures.crowded" : "table.figures",
    {},
    el("thead", {}, el("tr", {}, el("th", { scope: "col" }, round.noun), names)),
    el("tbody", {}, rows),
    el("tfoot", {}, el("tr", {}, el("th", { scope: "row" }, "Total"), figures(totals, holes.length > 0))),
  );
  return el("div.scorecard", {}, table);
}

export function log(lines) {
  return Object.assign(listOf("ol.log", lines.toReversed()), { tabIndex: 0 });
}

/** A list of `rows`. Where only some are `shown`, it says so, and a click shows the rest. */
export function cutList(rows, shown) {
  const items = (some) => some.map((row) => el("li", {}, row));
  const kept = rows.filter((_, place) => shown(place));
  const onclick = () => fill(list, items(rows));
  const more = el(
    "button.row.more",
    { type: "button", onclick },
    `Showing ${kept.length} of ${rows.length}. Show all`,
  );
  const list = el("ol.ranked", {}, items(kept.length < rows.length ? [...kept, more] : rows));
  return list;
}

export const heading = (left, right) => el("p.heading", {}, el("span", {}, left), el("span", {}, right));

export const lossTitle = (inChances) => (inChances ? "Chance lost" : "Points lost");

/** Moves best first, each `{action, text, reason, loss}`. With `choose` they are buttons. `played` always shows. */
export function rankedMoves(moves, { choose, played, inChances } = {}) {
  const row = ({ action, text, reason, points: worth, loss, loss_ci: interval }, place) => {
    const spread = interval && el("small", {}, `± ${points((interval[1] - interval[0]) / 2, 2)}`);
    const figure = loss === null ? place + 1 : lost(loss, 2, inChances);
    const chance = inChances && el("small", {}, `wins ${points(worth, 1)}%`);
    const cost = place === 0 ? el("b.good", {}, "best", chance) : el("b", {}, figure, spread, chance);
    const attributes = choose ? { type: "button", onclick: () => choose(action) } : {};
    const selector = `${choose ? "button" : "div"}.row${action === played ? ".chosen" : ""}`;
    const note = action === played && el("span.muted", {}, " (played)");
    return el(
      selector,
      attributes,
      el("span", {}, text, note, reason ? el("small", {}, reason) : null),
      cost,
    );
  };
  return [
    heading("Move, and what it does", moves[0].loss === null ? "Rank" : lossTitle(inChances)),
    cutList(moves.map(row), (place) => place < MAX_RANKED || moves[place].action === played),
  ];
}

export const withReason = ({ text, reason }) => (reason ? `${text}. It ${reason}` : text);

export function outcome(game) {
  const { seats, totals } = game;
  const winners = victors(game);
  if (winners.length === 0) return `Nobody won: it is a draw at ${points(totals[0])}.`;
  const names = winners.map((seat) => seats[seat].name);
  const verb = names.length > 1 ? "share the win" : names[0] === "You" ? "win" : "wins";
  return `${names.join(" and ")} ${verb} with ${points(totals[winners[0]])}.`;
}
