// Only deliberate presses count. A double tap, a doubled key or a held key would otherwise work whatever has
// just taken the first one's place: throw away a drawn card, or show the next player's hand.

const TAP_ECHO = 500; // milliseconds, from the last press or from the page's answer to it
const KEY_ECHO = 700;
const NEAR = 36; // pixels that a finger drifts between two taps
const FIELDS = "input, select, label, summary";

let last = null; // the press that the next one may echo

/** When the latest press was made, which on a page that lags is long before it is handled, and how far down. */
export const latestPress = { at: 0, y: Infinity };

export const isTyping = ({ target }) => target.matches("input[type=text], input[type=number]");

/** The page has changed in answer to the last press. However long that took, an echo may still follow. */
export function answered() {
  if (last && !last.answered) Object.assign(last, { at: performance.now(), answered: true });
}

/** What was just pressed may well be pressed again at once, as Forward is in a review. */
export function mayRepeat() {
  last = null;
}

/** Notes a press, and says whether it only echoes the last one. */
function echoes(press, within, isLike) {
  const { at } = latestPress;
  const echo = last !== null && at - last.at < within && isLike(last);
  last = { ...press, at: Math.max(at, last?.at ?? 0), answered: echo && last.answered };
  return echo;
}

function ignore(event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function onTap(event) {
  const { clientX: x, clientY: y, target, detail } = event;
  latestPress.at = event.timeStamp;
  if (detail === 0) return; // a key made this click
  latestPress.y = y;
  target.closest("a, button")?.blur(); // or the next Enter would press it again
  const isLike = (before) =>
    Math.hypot(before.x - x, before.y - y) < NEAR && !(target.closest(FIELDS) && before.target.isConnected);
  if (echoes({ x, y, target }, TAP_ECHO, isLike)) ignore(event);
}

function onKeyDown(event) {
  const { key, repeat, ctrlKey, metaKey, altKey } = event;
  latestPress.at = event.timeStamp;
  const acts = key === "Enter" || (key?.length === 1 && !isTyping(event) && !(ctrlKey || metaKey || altKey));
  if (!acts) mayRepeat();
  else if (echoes({ key }, KEY_ECHO, (before) => before.key === key) || repeat) ignore(event);
}

export function ignoreEchoes() {
  addEventListener("click", onTap, { capture: true });
  addEventListener("keydown", onKeyDown, { capture: true });
}

/** Calls `handle` with each key meant for the game, until `signal` aborts. It returns whether it used it. */
export function onKey(signal, handle) {
  const listener = (event) => {
    if (isTyping(event) || document.querySelector("dialog[open]")) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (handle(event.key.length === 1 ? event.key.toUpperCase() : event.key)) event.preventDefault();
  };
  document.addEventListener("keydown", listener, { signal });
}
