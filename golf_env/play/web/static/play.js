// A game in progress. The server says what it is waiting for, and this screen asks for it or supplies it.

import { get, post } from "./api.js";
import { announce, button, el, fill, onKey, panel, setMenu, setSubtitle, showProblem } from "./dom.js";
import { log, outcome, rankedMoves, scorecard } from "./panels.js";
import { loadGame, newGameLink, Room, rulesButton } from "./room.js";

const PACES = { Slow: 1700, Normal: 950, Fast: 450, Instant: 0 }; // milliseconds before an opponent's move

export async function playScreen(root, id, signal) {
  let frame = await get(`games/${id}`);
  const game = await loadGame(frame.game);
  if (signal.aborted) return;

  const room = new Room(root);
  const table = game.createTable(room.felt, { ask, play });
  const [coach, panels] = [el("div", { hidden: true }), [el("div"), panel("Moves")]];
  fill(room.side, coach, panels);
  let pace = localStorage.pace in PACES ? localStorage.pace : "Normal";
  let busy = false;
  let timer;

  /** One request at a time. If it is refused, another tab has probably moved, so catch up. */
  async function send(path, body = {}) {
    if (busy) return;
    busy = true;
    room.felt.setAttribute("aria-busy", "true");
    try {
      const next = await post(`games/${id}/${path}`, { step: frame.step, ...body });
      show(next, true);
    } catch (error) {
      if (error.status === 409) await get(`games/${id}`).then(show, halt);
      else halt(error);
    } finally {
      busy = false;
      room.felt.removeAttribute("aria-busy");
    }
  }

  function halt(error) {
    if (signal.aborted) return;
    const retry = { label: "Try again", primary: true, run: () => get(`games/${id}`).then(show, halt) };
    room.prompt({ now: error.message, buttons: [retry] });
    announce(error.message);
  }

  function play(action) {
    return send("move", { action });
  }

  const proceed = () => send("continue");

  function say(now, buttons, yours = false) {
    const before = frame.last?.text ?? "";
    room.prompt({ before, now, buttons, yours });
    announce(frame.waiting === "agent" ? before : `${before} ${now}`);
  }

  function ask(text, buttons) {
    const several = frame.seats.filter((seat) => seat.human).length > 1;
    const whose = several ? `${frame.seats[frame.player].name}: ` : "";
    say(whose + text, [...buttons, { label: "Hint", key: "H", run: hint }], true);
  }

  async function hint() {
    try {
      const { step, moves, source } = await get(`games/${id}/hint`);
      if (step !== frame.step) return;
      fill(coach, panel("Coach", rankedMoves(moves, { choose: play }), el("p.footnote", {}, source)));
      coach.hidden = false;
      table.mark([{ action: moves[0].action, label: "Best", kind: "best" }]);
      room.advise(`Coach: ${moves[0].text}.`);
      announce(`Coach: ${moves[0].text}.`);
    } catch (error) {
      showProblem(error.message);
    }
  }

  function show(next, animate = false) {
    if (signal.aborted) return;
    clearTimeout(timer);
    frame = next;
    showProblem(frame.warning);
    coach.hidden = true;
    room.felt.querySelector(".curtain")?.remove();
    table.show(frame, animate);
    fill(panels[0], panel("Scorecard", scorecard(frame)));
    fill(panels[1], el("h2", {}, "Moves"), log(frame.log));
    const { noun, number, of } = frame.round;
    setSubtitle(`${noun} ${number}${of ? ` of ${of}` : ""}`, frame.title);
    prompts[frame.waiting]?.(frame.seats[frame.player].name);
  }

  const prompts = {
    agent(name) {
      say(`${name} is playing…`, []);
      timer = setTimeout(proceed, PACES[pace]);
    },
    handover(name) {
      const words = [el("h2", {}, `Pass to ${name}`), el("p", {}, "Everybody else, look away.")];
      room.felt.append(el("div.curtain", {}, words));
      say(
        `Next to play: ${name}.`,
        [{ label: "Show my cards", key: "Enter", primary: true, run: proceed }],
        true,
      );
    },
    scoring() {
      const scores = frame.seats.map(({ name }, seat) => `${name} ${frame.holes.at(-1)[seat]}`).join(", ");
      const next = {
        label: `Next ${frame.round.noun.toLowerCase()}`,
        key: "Enter",
        primary: true,
        run: proceed,
      };
      say(`${frame.round.noun} ${frame.round.number} is over.`, [next], true);
      announce(`${frame.last?.text ?? ""} ${frame.round.noun} over. Scores: ${scores}.`);
    },
    over() {
      const review = { label: "Review the game", primary: true, run: () => (location.hash = `review/${id}`) };
      say(
        `Game over. ${outcome(frame)}`,
        [{ label: "Play again", run: () => (location.hash = "") }, review],
        true,
      );
    },
  };

  const paceLabel = el("span.wide-only", {}, "Pace: ");
  const paceButton = button({ label: [paceLabel, pace], run: changePace });
  setMenu(paceButton, rulesButton(frame, `${game.KEYS} H asks the coach.`), newGameLink());

  function changePace() {
    const names = Object.keys(PACES);
    localStorage.pace = pace = names[(names.indexOf(pace) + 1) % names.length];
    fill(paceButton, paceLabel, pace);
  }

  onKey(signal, (name) => room.key(name) || table.key(name));
  signal.addEventListener("abort", () => clearTimeout(timer));
  show(frame);
}
