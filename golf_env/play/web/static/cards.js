// Playing cards and how they move. Only ranks count in these games, so the cards have no suits.

import { el } from "./dom.js";

const NAMES = { A: "ace", J: "jack", Q: "queen", K: "king", X: "joker", S: "Skip-Bo" };
const EMBLEMS = { J: "♞", Q: "♛", K: "♚", X: "★", S: "★" };
const reducedMotion = matchMedia("(prefers-reduced-motion: reduce)");

export const cardName = (rank) => NAMES[rank] ?? rank;

/**
 * A card's face, or its back if `rank` is null. `tone` picks the ink: gold, green, blue or red.
 * A wild card shows the rank that it `standsFor`.
 */
export function card(rank, { tone = "blue", note = "", standsFor = null } = {}) {
  if (rank === null) return el("span.card.back", { "aria-hidden": "true" });
  const index = rank === "X" ? "★" : rank;
  return el(
    `span.card.face.${tone}${standsFor ? ".stand-in" : ""}`,
    { "aria-hidden": "true" },
    el("span.index", {}, index),
    el("span.emblem", {}, standsFor ?? EMBLEMS[rank] ?? rank),
    el("span.plain", {}, standsFor ?? index),
    el("span.note", {}, note),
  );
}

function animate(element, keyframes, options) {
  if (element && !reducedMotion.matches) {
    element.animate(keyframes, { easing: "cubic-bezier(.3, .7, .3, 1)", fill: "backwards", ...options });
  }
}

/** Slides a card that is already in its new place from where `source` lies. */
export function slide(element, source, delay = 0) {
  if (!element) return;
  const [from, to] = [source.getBoundingClientRect(), element.getBoundingClientRect()];
  const x = from.x + from.width / 2 - (to.x + to.width / 2);
  const y = from.y + from.height / 2 - (to.y + to.height / 2);
  const start = { translate: `${x}px ${y}px`, scale: from.width / to.width || 1, zIndex: 9 };
  animate(element, [start, { translate: "0 0", scale: 1, zIndex: 9 }], { duration: 420, delay });
}

/** Turns over a card that already shows its face. */
export function flip(element, delay = 0) {
  if (!element || reducedMotion.matches) return;
  const turn = (degrees) => ({ transform: `perspective(600px) rotateY(${degrees}deg)` });
  const back = card(null);
  const timing = { duration: 420, delay, easing: "ease-in-out" };
  element.after(back);
  animate(element, [turn(-180), turn(0)], timing);
  back.animate([turn(0), turn(180)], timing).onfinish = () => back.remove();
}
