// Chooses the screen from the address, so that a reload keeps the game and each tab has its own.

import { closeDialogs } from "./dialogs.js";
import { showProblem } from "./dom.js";
import { playScreen } from "./play.js";
import { positionScreen } from "./position.js";
import { answered, ignoreEchoes } from "./presses.js";
import { reviewScreen } from "./review/screen.js";
import { startScreen } from "./start/screen.js";

// Each takes the page's root, a signal that aborts on leaving, and the rest of the address.
const SCREENS = { play: playScreen, review: reviewScreen, position: positionScreen };

let leaving = new AbortController();

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const [name, ...rest] = location.hash.slice(1).split("/");
  const screen = Object.hasOwn(SCREENS, name) && rest.every((part) => /^[\w-]+$/.test(part)) && SCREENS[name];
  showProblem("");
  closeDialogs();
  scrollTo(0, 0);
  try {
    await (screen || startScreen)(document.getElementById("screen"), signal, ...rest);
    answered();
  } catch (error) {
    if (signal.aborted) return;
    if (screen) {
      history.replaceState(null, "", "#");
      await route();
    }
    showProblem(error.message);
  }
}

ignoreEchoes();
document.getElementById("problem").addEventListener("click", () => showProblem(""));
addEventListener("hashchange", route);
// A browser may keep a page that was left, and bring it back with somebody's cards on it.
addEventListener("pagehide", () => {
  leaving.abort();
  document.getElementById("screen").replaceChildren();
});
addEventListener("pageshow", ({ persisted }) => persisted && route());
route();
