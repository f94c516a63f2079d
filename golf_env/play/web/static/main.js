// Chooses the screen from the address, so that a reload keeps the game and each tab has its own.

import { get } from "./api.js";
import { showProblem } from "./dom.js";
import { playScreen } from "./play.js";
import { reviewScreen } from "./review.js";
import { startScreen } from "./start.js";

let leaving = new AbortController();

async function route() {
  leaving.abort();
  const { signal } = (leaving = new AbortController());
  const root = document.getElementById("screen");
  const [, screen, id] = location.hash.match(/^#(play|review)\/([\w-]+)$/) ?? [];
  showProblem("");
  scrollTo(0, 0);
  try {
    if (screen) return await (screen === "play" ? playScreen : reviewScreen)(root, id, signal);
    const lobby = await get("lobby");
    if (!signal.aborted) startScreen(root, lobby, signal);
  } catch (error) {
    if (signal.aborted) return;
    if (screen) {
      history.replaceState(null, "", "#");
      await route();
    }
    showProblem(error.message);
  }
}

addEventListener("hashchange", route);
route();
