// What the coach made of a game and of each decision in it.

import { count, el, lost, signed } from "../dom.js";
import { cutList, heading, lossTitle, withReason } from "../panels.js";

const isBest = ({ played, best, loss }) => played.action === best.action || (loss < 0.005 && loss !== null);

export function judgement(decision, inChances) {
  const { best, loss, mistake } = decision;
  if (loss === null) return mistake ? `The coach would ${withReason(best)}.` : "The coach agrees.";
  if (isBest(decision)) return "The best move.";
  return `${mistake ? "A mistake" : "Close"}, costing ${lost(loss, 2, inChances)}. Better: ${withReason(best)}.`;
}

export function marks(decision) {
  const played = { action: decision.played.action, label: "Played", kind: "played" };
  return isBest(decision)
    ? [{ ...played, kind: "best" }]
    : [played, { action: decision.best.action, label: "Best", kind: "best" }];
}

export function figures(review, own) {
  const tile = (label, value) => el("p", {}, el("b", {}, value ?? "–"), label);
  const luck =
    review.why_no_luck ??
    `A margin of ${signed(own.margin, 1)} over the others would be ${signed(own.margin_without_luck, 1)} ` +
      "with average cards.";
  const inChances = review.in_chances;
  const inFigures = review.in_points || inChances;
  const rate = own.error_rate === null ? null : lost(own.error_rate, 2, inChances);
  const tiles = inFigures
    ? [
        // Chances do not add up to a chance.
        inChances ? tile("mistakes", own.mistakes) : tile("points lost", lost(own.points_lost, 1)),
        tile(inChances ? "chance lost per decision" : "per decision", rate),
      ]
    : [tile("decisions", own.decisions), tile("differences", own.mistakes)];
  const tally = inFigures
    ? `Mistakes: ${own.mistakes} in ${count(own.decisions, "decision")}.`
    : "A difference is a move other than the coach's, which need not be worse.";
  return [
    el("div.tiles", {}, tiles, own.luck !== null && tile("luck", signed(own.luck, 1))),
    el("p.footnote", {}, `${tally} ${luck} ${review.coach_description}`),
  ];
}

/** The `worst`, which are move numbers, and then the other `mistakes` for whoever asks. */
export function mistakeList(mistakes, worst, noun, go, inChances) {
  if (mistakes.length === 0) return el("p.good", {}, "None. Well played.");
  const place = ({ number }) => (worst.includes(number) ? worst.indexOf(number) : worst.length);
  const row = ({ step, number, hole, played, best, loss }) => {
    const words = [
      el("small", {}, `${noun} ${hole}, move ${number}`),
      withReason(played),
      el("small", {}, `${loss === null ? "Coach" : "Better"}: ${withReason(best)}`),
    ];
    const cost = loss !== null && el("b.bad", {}, lost(loss, 1, inChances));
    return el("button.row", { type: "button", onclick: () => go(step) }, el("span", {}, words), cost);
  };
  const rows = mistakes.toSorted((one, other) => place(one) - place(other) || other.loss - one.loss).map(row);
  return [
    mistakes[0].loss !== null && heading("Played", lossTitle(inChances)),
    cutList(rows, (at) => at < worst.length),
  ];
}

/** A bar over the slider for each decision, as tall as what it lost. */
export function lossBars(decisions, steps) {
  const cost = ({ loss, mistake }) => loss ?? Number(mistake);
  const largest = decisions.reduce((most, decision) => Math.max(most, cost(decision)), 1);
  return decisions.map((decision) =>
    el("i", {
      "--at": `${(100 * decision.step) / (steps - 1)}%`,
      "--size": `${(100 * cost(decision)) / largest}%`,
    }),
  );
}
