// How long the bots wait before each move. The choice is kept for later games.

import { el } from "./dom.js";

const PACES = { Slow: 1700, Normal: 950, Fast: 450, Instant: 0 }; // milliseconds

const chosen = () => (Object.hasOwn(PACES, localStorage.pace) ? localStorage.pace : "Normal");

export const botsDelay = () => PACES[chosen()];

export function paceMenu() {
  const options = Object.keys(PACES).map((name) => el("option", { selected: name === chosen() }, name));
  const onchange = ({ target }) => (localStorage.pace = target.value);
  const menu = el("select", { "aria-label": "Pace", onchange }, options);
  return el("label.pace", {}, el("span.wide-only", {}, "Pace"), menu);
}
