// A game in progress. The server says what it is waiting for, and this screen asks for it or supplies it.

import { get, post } from "./api.js";
import { Curtain } from "./curtain.js";
import { agrees, closeDialogs } from "./dialogs.js";
import { announce, el, fill, panel, setMenu, setSubtitle, showProblem } from "./dom.js";
import { botsDelay, paceMenu } from "./pace.js";
import { log, outcome, rankedMoves, scorecard, withReason } from "./panels.js";
import { latestPress, mayRepeat, onKey } from "./presses.js";
import { homeLink, loadGame, reworded, Room, rulesButton } from "./room.js";

const [ONLY_TO_REVIEW, MOVED_ON] = [404, 409];

const isShared = ({ seats }) => seats.filter((seat) => seat.human).length > 1;
const nameIs = (name) => (name === "You" ? "You are" : `${name} is`);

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
  #curtain = new Curtain();
  #coach = el("div", { hidden: true });
  #scores = el("div");
  #moves = panel("Moves");
  #request = null; // the one that is under way. It resolves to whether it was granted
  #paused = false;
  #timer;
  #frame;
  #shownAt;

  constructor(root, signal, path, game) {
    Object.assign(this, { signal, path, game, room: new Room(root) });
    const host = { ask: (text, buttons) => this.#ask(text, buttons), play: (action) => this.#play(action) };
    this.table = game.createTable(this.room.felt, host);
    fill(this.room.side, this.#coach, this.#scores, this.#moves);
    const tableKey = (name) => this.#frame.step !== null && this.table.key(name);
    onKey(signal, (name) => this.room.key(name) || this.#curtain.key(name) || tableKey(name));
    signal.addEventListener("abort", () => {
      clearTimeout(this.#timer);
      this.#cover();
    });
    document.addEventListener("visibilitychange", this.#lookAway, { signal });
  }

  open(frame, reviewAddress) {
    this.reviewAddress = reviewAddress;
    const keys = frame.watching
      ? "Keys: P pauses, → makes one move, H asks the coach and E skips to the end."
      : `${this.game.KEYS} H asks the coach, and U takes back your move.`;
    setMenu(paceMenu(), rulesButton(frame, keys), homeLink());
    this.#show(frame);
  }

  /** One request at a time. `ask` resolves to the next frame, and `then` follows its drawing. */
  #fetch(ask, options) {
    if (this.#request) return;
    const { animate, then, unasked } = options;
    this.room.felt.setAttribute("aria-busy", "true");
    const done = () => {
      this.#request = null;
      this.room.felt.removeAttribute("aria-busy");
    };
    const granted = (frame) => {
      this.#show(frame, animate);
      then?.();
      return true;
    };
    const refused = (error) => {
      if (error.status === MOVED_ON) this.#catchUp(!unasked && error.message);
      else this.#halt(error, () => this.#fetch(ask, options));
      return false;
    };
    this.#request = ask().finally(done).then(granted, refused);
  }

  /** A request names the `step` that was on show, so it can do no harm if it is late or is sent twice. */
  #send(verb, body = {}, options = {}) {
    const request = { step: this.#frame.step, ...body };
    this.#fetch(() => post(`${this.path}/${verb}`, request), { animate: true, ...options });
  }

  #proceed = () => this.#send("continue", {}, { unasked: this.#frame.waiting === "agent" });

  /** Takes the game as it stands, with the curtain down, and then shows the `refusal`, if there is one. */
  async #catchUp(refusal) {
    while (this.#request) await this.#request;
    if (this.signal.aborted) return;
    this.#cover();
    closeDialogs();
    this.#fetch(() => get(this.path), { then: () => refusal && this.#refuse(refusal) });
  }

  /** Hides private cards at once, since the server may be slow or gone. Until a frame comes, there is no step. */
  #cover() {
    if (!this.#frame.private) return;
    this.#frame = { ...this.#frame, step: null };
    this.room.felt.classList.add("covered");
    this.room.prompt({ now: "" });
    fill(this.#coach).hidden = true;
    announce("");
    closeDialogs();
  }

  /** Whoever comes back to this tab may be somebody else. */
  #lookAway = async () => {
    this.#cover();
    await this.#request;
    if (this.#frame.private) this.#catchUp();
  };

  #halt({ message }, run) {
    if (this.signal.aborted) return;
    this.room.prompt({ now: message, buttons: [{ label: "Try again", key: "Enter", primary: true, run }] });
    this.room.bringIntoView();
    announce(message);
  }

  async #play(action) {
    if (this.#request || latestPress.at < this.#shownAt) return; // it was meant for an earlier position
    const { step } = this.#frame;
    const question = this.table.question(action);
    if (!question || (await agrees(question))) this.#send("move", { step, action });
  }

  /** Stops the bots, once the move that is under way has arrived. */
  async #pause() {
    this.#paused = true;
    clearTimeout(this.#timer);
    await this.#request;
  }

  /** It asks first, unless the move is surely the presser's own and costs nothing to take back. */
  #takeBack = async () => {
    mayRepeat();
    while (this.#request) {
      if (await this.#request) continue;
      await this.#request; // the page is catching up
      return this.#refuse("Nothing was taken back.");
    }
    const { step, waiting, player, seats, take_back: terms } = this.#frame;
    if (!terms) return; // the game has just ended
    if (terms.kind === "refused") return this.#refuse(terms.why);
    clearTimeout(this.#timer);
    const own = !isShared(this.#frame) || (waiting === "move" && player === terms.seat);
    const { name } = seats[terms.seat];
    const title = own || name === "You" ? "Take back your move?" : `Take back ${name}'s move?`;
    const question = { title, text: `${terms.what} ${terms.why}`, yes: "Yes, take it back" };
    if ((own && terms.kind === "free") || (await agrees(question))) {
      this.#send("take-back", { step }, { then: () => this.#advise(`Taken back: ${terms.what}`) });
    } else if (waiting === "agent") this.#show(this.#frame);
  };

  #hint = async () => {
    const { step } = this.#frame;
    try {
      const hint = await post(`${this.path}/hint`, { step });
      const { moves, source, in_chances: inChances } = reworded(this.game, hint);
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
      if (step !== this.#frame.step || this.#request) return; // this page has itself moved on
      if (error.status === MOVED_ON) this.#catchUp(error.message);
      else this.#refuse(error.message);
    }
  };

  #advise(text, tone) {
    if (this.signal.aborted) return;
    this.room.advise(text, tone);
    announce(text);
  }

  #refuse(text) {
    this.#advise(text, "bad");
    this.room.bringIntoView();
  }

  #say(now, buttons, yours = true) {
    const { last, waiting, take_back: takeBack } = this.#frame;
    const before = last?.text ?? "";
    // It is always last, even with nothing to take back, so that no other button ever takes its place.
    const undo = takeBack && { label: "Undo", key: "U", run: this.#takeBack };
    this.room.prompt({ before, now, buttons: [...buttons, undo], yours });
    announce(waiting === "agent" ? before : `${before} ${now}`);
  }

  #ask(text, buttons) {
    const { seats, player } = this.#frame;
    const { name } = seats[player];
    const whose = isShared(this.#frame) && name !== "You" ? `${name}: ` : "";
    this.#say(whose + text, [...buttons, { label: "Hint", key: "H", run: this.#hint }]);
  }

  #show(next, animate = false) {
    if (this.signal.aborted) return;
    clearTimeout(this.#timer);
    const frame = (this.#frame = reworded(this.game, next));
    this.#shownAt = performance.now();
    showProblem(frame.warning);
    fill(this.#coach).hidden = true;
    this.#curtain.remove();
    this.room.felt.classList.remove("covered");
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
      const now = `${nameIs(name)} ${doing}`;
      this.#say(now, frame.watching ? this.#watchersButtons(frame) : [], false);
      if (!this.#paused) this.#timer = setTimeout(this.#proceed, botsDelay());
    },
    handover: (_, name) => {
      this.#curtain.drop(this.room.felt, name === "You" ? "Your turn" : `Pass to ${name}`, this.#proceed);
      this.#say(`${nameIs(name)} next to play.`, []);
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
