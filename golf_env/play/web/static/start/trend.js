// How each person's error rate has moved over their reviewed games.

import { count, el, fill, lost, panel } from "../dom.js";
import { lossTitle } from "../panels.js";

const [WIDTH, HEIGHT, EDGE] = [300, 70, 6];
const LATEST = 60; // games in the picture
const AVERAGED = 5; // games at each end, for the sentence

const mean = (games) => games.reduce((sum, { rate }) => sum + rate, 0) / games.length;

/** Each of `lines` is `{label, games}`, and its games are `{date, rate, in_chances}`, oldest first. */
export function trends(lines) {
  if (lines.length === 0) return null;
  const picture = el("div.trend");
  const draw = ({ games }) =>
    fill(picture, chart(games.slice(-LATEST)), el("p.footnote", {}, sentence(games)));
  const onchange = ({ target }) => draw(lines[target.selectedIndex]);
  const options = lines.map(({ label }) => el("option", {}, label));
  draw(lines[0]);
  return panel("Error rate", el("select", { "aria-label": "Whose error rate", onchange }, options), picture);
}

function sentence(games) {
  const ends = Math.min(AVERAGED, Math.floor(games.length / 2));
  const inChances = games[0].in_chances;
  const rate = (some) => lost(mean(some), 2, inChances);
  const what = `${lossTitle(inChances)} per decision`;
  if (ends === 0) return `${rate(games)} ${what.toLowerCase()}. Review more games to see it move.`;
  const span = ends === 1 ? "" : ` ${ends}`;
  return (
    `${what} in ${count(games.length, "reviewed game")}: ${rate(games.slice(0, ends))} in the ` +
    `first${span}, ${rate(games.slice(-ends))} in the latest${span}. Lower is better.`
  );
}

function chart(games) {
  const inChances = games[0].in_chances;
  const highest = Math.max(...games.map(({ rate }) => rate), 0.1);
  const x = (place) => EDGE + (WIDTH - 2 * EDGE) * (games.length > 1 ? place / (games.length - 1) : 0.5);
  const y = (rate) => HEIGHT - EDGE - ((HEIGHT - 2 * EDGE) * rate) / highest;
  const dot = ({ date, rate }, place) => {
    const words = el("title", {}, `${new Date(date).toLocaleDateString()}: ${lost(rate, 2, inChances)}`);
    return el("circle", { cx: x(place), cy: y(rate), r: 3 }, words);
  };
  return [
    el("p.axis", { "aria-hidden": "true" }, el("span", {}, lost(highest, 1, inChances)), el("span", {}, "0")),
    el(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "img", "aria-label": "Error rate by game" },
      el("line", { x1: 0, x2: WIDTH, y1: y(0), y2: y(0) }),
      el("polyline", { points: games.map(({ rate }, place) => `${x(place)},${y(rate)}`).join(" ") }),
      games.map(dot),
    ),
  ];
}
