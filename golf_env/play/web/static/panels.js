// The side panels: scorecard, log and ranked moves.

import { el, points } from "./dom.js";

const MAX_RANKED = 6;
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
  return el(
    "ol.log",
    { tabindex: 0 },
    [...lines].reverse().map((line) => el("li", {}, line)),
  );
}

/** Moves best first, each `{action, text, loss}`. With `choose` they are buttons. `played` always shows. */
export function rankedMoves(moves, { choose, played } = {}) {
  const row = ({ action, text, loss }, place) => {
    const cost = place === 0 ? el("b.good", {}, "best") : el("b", {}, loss === null ? "" : points(-loss, 2));
    const attributes = choose ? { type: "button", onclick: () => choose(action) } : {};
    const selector = `${choose ? "button" : "div"}.row${action === played ? ".chosen" : ""}`;
    const words = el("span", {}, text, action === played && el("span.muted", {}, " (played)"));
    return (place < MAX_RANKED || action === played) && el("li", {}, el(selector, attributes, words, cost));
  };
  return el("ol.ranked", {}, moves.map(row));
}

export function outcome({ seats, winners, totals }) {
  const names = winners.map((seat) => seats[seat].name);
  const verb = names.length > 1 ? "share the win" : names[0] === "You" ? "win" : "wins";
  return `${names.join(" and ")} ${verb} with ${points(totals[winners[0]])}.`;
}
