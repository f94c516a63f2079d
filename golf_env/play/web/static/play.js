// A game in progress. The server says what it is waiting for, and this screen asks for it or supplies it.

import { get, post } from "./api.js";
import { Curtain } from "./curtain.js";
import { agrees } from "./dialogs.js";
import { announce, el, fill, panel, setMenu, setSubtitle, showProblem } from "./dom.js";
import { Pace } from "./pace.js";
import { log, outcome, rankedMoves, scorecard, withReason } from "./panels.js";
import { mayRepeat, onKey } from "./presses.js";
import { homeLink, loadGame, reworded, Room, rulesButton } from "./room.js";

const ONLY_TO_REVIEW = 404;

export async function playScreen(root, signal, id) {
  let frame;
  try {
    frame = await get(`games/${id}`);
  } catch (error) {
    if (error.status === ONLY_TO_REVIEW && !signal.aborted) return location.replace(`#review/${id}`);
    throw error;
  }
  const game = await loadGame(frame.game);
  if (!signal.aborted) new Play(root, signal, `games/${id}`, game).open(frame, `review/${id}`);
}

class Play {
  #pace = new Pace();
  #curtain = new Curtain();
  #coach = el("div", { hidden: true });
  #scores = el("div");
  #moves = panel("Moves");
  #request = null; // the one that is under way
  #paused = false;
  #timer;
  #frame;

  constructor(root, signal, path, game) {
    Object.assign(this, { signal, path, game, room: new Room(root) });
    const host = { ask: (text, buttons) => this.#ask(text, buttons), play: (action) => this.#play(action) };
    this.table = game.createTable(this.room.felt, host);
    fill(this.room.side, this.#coach, this.#scores, this.#moves);
    onKey(signal, (name) => this.#curtain.key(name) || this.room.key(name) || this.table.key(name));
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  open(frame, reviewAddress) {
    this.reviewAddress = reviewAddress;
    const keys = frame.watching
      ? "Keys: P pauses, → makes one move, H asks the coach and E skips to the end."
      : `${this.game.KEYS} H asks the coach, and U takes back your move.`;
    setMenu(this.#pace.button, rulesButton(frame, keys), homeLink());
    this.#show(frame);
  }

  /** One request at a time. If it is refused, another tab has probably moved, so catch up. */
  #send(verb, body = {}) {
    if (this.#request) return;
    this.room.felt.setAttribute("aria-busy", "true");
    this.#request = post(`${this.path}/${verb}`, { step: this.#frame.step, ...body })
      .then((frame) => this.#show(frame, true))
      .catch((error) => (error.status === 409 ? this.#catchUp() : this.#halt(error)))
      .finally(() => {
        this.#request = null;
        this.room.felt.removeAttribute("aria-busy");
      });
  }

  #proceed = () => this.#send("continue");

  #catchUp = () =>
    get(this.path).then(
      (frame) => this.#show(frame),
      (error) => this.#halt(error),
    );

  #halt({ message }) {
    if (this.signal.aborted) return;
    this.room.prompt({ now: message, buttons: [{ label: "Try again", primary: true, run: this.#catchUp }] });
    announce(message);
  }

  async #play(action) {
    const question = this.table.question(action);
    if (!question || (await agrees(question))) this.#send("move", { action });
  }

  /** Stops the bots, once the move that is under way has arrived. */
  async #pause() {
    this.#paused = true;
    clearTimeout(this.#timer);
    await this.#request;
  }

  #takeBack = async () => {
    await this.#pause();
    const { kind, why } = this.#frame.take_back ?? {}; // the game may just have ended
    const question = { title: "Take back your move?", text: why, yes: "Yes, take it back" };
    const going = kind === "free" || (kind === "marked" && (await agrees(question)));
    this.#paused = false;
    if (going) return this.#send("take-back");
    this.#show(this.#frame);
    if (kind === "refused") this.#advise(why);
  };

  #hint = async () => {
    try {
      const { step, moves, source, in_chances: inChances } = reworded(this.game, await get(`${this.path}/hint`));
      if (step !== this.#frame.step) return;
      const choose = (action) => {
        this.room.bringIntoView();
        this.#play(action);
      };
      const ranked = rankedMoves(moves, { choose: !this.#frame.watching && choose, inChances });
      fill(this.#coach, panel("Coach", ranked, el("p.footnote", {}, source))).hidden = false;
      this.table.mark([{ action: moves[0].action, label: "Best", kind: "best" }]);
      this.#advise(`Coach: ${withReason(moves[0])}.`);
    } catch (error) {
      showProblem(error.message);
    }
  };

  #advise(text) {
    this.room.advise(text);
    announce(text);
  }

  #say(now, buttons, yours = true) {
    const { last, waiting, take_back: takeBack } = this.#frame;
    const before = last?.text ?? "";
    const undo = takeBack && { label: "Undo", key: "U", run: this.#takeBack };
    this.room.prompt({ before, now, buttons: [...buttons, undo], yours });
    announce(waiting === "agent" ? before : `${before} ${now}`);
  }

  #ask(text, buttons) {
    const { seats, player } = this.#frame;
    const whose = seats.filter((seat) => seat.human).length > 1 ? `${seats[player].name}: ` : "";
    this.#say(whose + text, [...buttons, { label: "Hint", key: "H", run: this.#hint }]);
  }

  #show(next, animate = false) {
    if (this.signal.aborted) return;
    clearTimeout(this.#timer);
    const frame = (this.#frame = reworded(this.game, next));
    showProblem(frame.warning);
    this.#coach.hidden = true;
    this.#curtain.remove();
    this.table.show(frame, animate);
    fill(this.#scores, panel("Scorecard", scorecard(frame)));
    fill(this.#moves, el("h2", {}, "Moves"), log(frame.log));
    const { noun, number, of } = frame.round;
    setSubtitle(`${noun} ${number}${of ? ` of ${of}` : ""}`, frame.title);
    this.#prompts[frame.waiting]?.(frame, frame.seats[frame.player].name);
  }

  /** For what the game waits for, other than a person's move: its table asks for that. */
  #prompts = {
    agent: (frame, name) => {
      const doing = this.#paused ? "to play." : "playing…";
      const now = `${name} ${name === "You" ? "are" : "is"} ${doing}`;
      this.#say(now, frame.watching ? this.#watchersButtons(frame) : [], false);
      if (!this.#paused) this.#timer = setTimeout(this.#proceed, this.#pace.delay);
    },
    handover: (_, name) => {
      this.#curtain.drop(this.room.felt, name, this.#proceed);
      this.#say(`Next to play: ${name}.`, []);
    },
    scoring: ({ seats, holes, round, last }) => {
      const scores = seats.map(({ name }, seat) => `${name} ${holes.at(-1)[seat]}`).join(", ");
      const next = {
        label: `Next ${round.noun.toLowerCase()}`,
        key: "Enter",
        primary: true,
        run: this.#proceed,
      };
      this.#say(`${round.noun} ${round.number} is over.`, [next]);
      announce(`${last?.text ?? ""} ${round.noun} over. Scores: ${scores}.`);
    },
    over: (frame) => {
      this.#say(`Game over. ${outcome(frame)}`, [
        { label: "Play again", run: () => (location.hash = "") },
        { label: "Review the game", primary: true, run: () => (location.hash = this.reviewAddress) },
      ]);
    },
  };

  #watchersButtons({ round }) {
    const toggle = async () => {
      if (this.#paused) this.#paused = false;
      else await this.#pause();
      this.#show(this.#frame);
    };
    const step = () => {
      mayRepeat();
      this.#proceed();
    };
    const skip = async () => {
      const paused = this.#paused;
      await this.#pause();
      this.#paused = paused;
      this.#send("skip");
    };
    return [
      { label: this.#paused ? "Play" : "Pause", key: "P", primary: true, run: toggle },
      this.#paused && { label: "Step", key: "→", run: step },
      this.#paused && { label: "Hint", key: "H", run: this.#hint },
      { label: `End of ${round.noun.toLowerCase()}`, key: "E", run: skip },
    ];
  }
}
