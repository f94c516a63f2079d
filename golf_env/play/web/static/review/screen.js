// Stepping through a finished game, with the coach's verdict on each decision.

import { get } from "../api.js";
import { announce, button, el, fill, panel, setMenu, setSubtitle, showProblem } from "../dom.js";
import { outcome, rankedMoves, scorecard } from "../panels.js";
import { setUpPosition } from "../position.js";
import { mayRepeat, onKey } from "../presses.js";
import { homeLink, loadGame, reworded, Room, rulesButton } from "../room.js";
import { figures, judgement, lossBars, marks, mistakeList } from "./verdicts.js";

/** The address goes on with the seat and the step, so that a reload keeps them. */
export async function reviewScreen(root, signal, id, seatAsked, stepAsked) {
  const path = `games/${id}/review`;
  const [report, first] = await Promise.all([get(path), get(`${path}/0`)]);
  const game = await loadGame(first.game);
  if (signal.aborted) return;

  const review = reworded(game, report);
  const inChances = review.in_chances;
  const inFigures = review.in_points || inChances;
  const person = first.seats.findIndex(({ human }) => human);
  let seat = review.seats[seatAsked]?.seat ?? Math.max(person, 0);
  const worstStep = review.decisions.find(({ number }) => number === review.seats[seat].worst[0])?.step;
  let step = /^\d+$/.test(stepAsked) ? Number(stepAsked) : (worstStep ?? 0);
  let noting;

  const oninput = ({ target }) => go(target.valueAsNumber);
  const slider = el("input", { type: "range", min: 0, max: review.steps - 1, "aria-label": "Move", oninput });
  const losses = el("div.losses", { "aria-hidden": "true" });
  const room = new Room(root, el("div.timeline", {}, losses, slider));
  const table = game.createTable(room.felt, {});
  const [summary, verdict, mistakes, scores] = [el("div"), el("div"), el("div"), el("div")];

  const onchange = ({ target }) => chooseSeat(target.selectedIndex);
  const names = review.seats.map(({ name }, index) => el("option", { selected: index === seat }, name));
  const chooser = el("select", { "aria-label": "Whose play to review", onchange }, names);
  const totals = review.seats.map(({ total }) => total);
  const result = el(
    "p.outcome",
    {},
    review.finished ? outcome({ ...review, totals }) : "The game is not over.",
  );
  const notes = [review.take_back_note, review.withheld_note].map((note) => note && el("p.footnote", {}, note));
  fill(room.side, panel("Review", result, chooser, summary, notes), mistakes, verdict, scores);

  const ownDecisions = () => review.decisions.filter((decision) => decision.seat === seat);
  const ownMistakes = () => ownDecisions().filter(({ mistake }) => mistake);

  function chooseSeat(chosen) {
    seat = chosen;
    const visit = (wanted) => {
      room.bringIntoView();
      go(wanted);
    };
    const list = mistakeList(ownMistakes(), review.seats[seat].worst, first.round.noun, visit, inChances);
    fill(summary, figures(review, review.seats[seat]));
    fill(mistakes, panel(inFigures ? "Worst mistakes" : "Differences", list));
    fill(losses, lossBars(ownDecisions(), review.steps));
    return go(step);
  }

  async function go(wanted) {
    const animate = wanted === step + 1;
    slider.value = step = Math.min(Math.max(wanted, 0), review.steps - 1);
    const asked = step;
    try {
      const frame = reworded(game, await get(`${path}/${step}`));
      if (asked === step && !signal.aborted) show({ ...frame, viewer: seat }, animate);
    } catch (error) {
      showProblem(error.message);
    }
  }

  /** Not at every step, since Safari limits how often an address may change. */
  function notePlace() {
    clearTimeout(noting);
    // The address changes a moment before the signal aborts.
    const left = () => signal.aborted || !location.hash.startsWith(`#review/${id}`);
    noting = setTimeout(() => left() || history.replaceState(null, "", `#review/${id}/${seat}/${step}`), 150);
  }

  function buttons() {
    const nextMistake = () => ownMistakes().find((each) => each.step > step) ?? ownMistakes()[0];
    const to = (where) => () => {
      mayRepeat();
      go(where());
    };
    const next = inFigures ? "Next mistake" : "Next difference";
    return [
      { label: "Back", key: "←", run: to(() => step - 1), disabled: step === 0 },
      { label: "Forward", key: "→", run: to(() => step + 1), disabled: step === review.steps - 1 },
      { label: next, key: "M", primary: true, run: to(() => nextMistake().step), disabled: !nextMistake() },
    ];
  }

  function thisMove({ decision, position }, step) {
    const run = () => setUpPosition({ game: id, step }, position, `review/${id}/${seat}/${step}`);
    const ranked = rankedMoves(decision.options, { played: decision.played.action, inChances });
    return panel(
      `Move ${decision.number}`,
      ranked,
      position && button({ label: "What if? Change the cards", run }),
    );
  }

  function show(frame, animate) {
    const { decision, round } = frame;
    const scored = frame.scored ? `${round.noun} ${round.number} is scored.` : "";
    const now = decision
      ? judgement(decision, inChances)
      : frame.winners.length > 0
        ? `${scored} ${outcome(frame)}`
        : scored;
    const before = frame.next ? `Move ${frame.moves + 1}: ${frame.next}` : (frame.last?.text ?? "");
    table.show(frame, animate);
    table.mark(decision ? marks(decision) : []);
    room.prompt({ before, now, buttons: buttons() });
    announce(`${before} ${now}`);
    fill(verdict, decision && thisMove(frame, step)).hidden = !decision;
    fill(scores, panel("Scorecard", scorecard(frame)));
    setSubtitle(`Review of ${round.noun.toLowerCase()} ${round.number}`, frame.title);
    notePlace();
  }

  const save = review.finished && el("a.button", { href: `api/games/${id}/record`, download: true }, "Save");
  setMenu(save, rulesButton(first, "Keys: the arrows step, and M finds a mistake."), homeLink());
  onKey(signal, (name) => room.key(name));
  await chooseSeat(seat);
}
