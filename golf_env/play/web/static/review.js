// Stepping through a finished game, with the coach's verdict on each decision.

import { get } from "./api.js";
import {
  announce,
  el,
  fill,
  onKey,
  panel,
  points,
  setMenu,
  setSubtitle,
  showProblem,
  signed,
} from "./dom.js";
import { rankedMoves, scorecard } from "./panels.js";
import { loadGame, newGameLink, Room, rulesButton } from "./room.js";

export async function reviewScreen(root, id, signal) {
  const [review, first] = await Promise.all([get(`games/${id}/review`), get(`games/${id}/review/0`)]);
  const game = await loadGame(first.game);
  if (signal.aborted) return;

  const oninput = ({ target }) => go(target.valueAsNumber);
  const slider = el("input", { type: "range", min: 0, max: review.steps - 1, "aria-label": "Move", oninput });
  const losses = el("div.losses", { "aria-hidden": "true" });
  const room = new Room(root, el("div.timeline", {}, losses, slider));
  const table = game.createTable(room.felt, {});
  const [summary, verdict, mistakes, scores] = [el("div"), el("div"), el("div"), el("div")];
  let seat = Math.max(
    first.seats.findIndex(({ human }) => human),
    0,
  );
  let step = 0;

  const onchange = ({ target }) => chooseSeat(target.selectedIndex);
  const names = review.seats.map(({ name }, index) => el("option", { selected: index === seat }, name));
  const chooser = el("select", { "aria-label": "Whose play to review", onchange }, names);
  fill(room.side, panel("Review", chooser, summary), mistakes, verdict, scores);

  const ownDecisions = () => review.decisions.filter((decision) => decision.seat === seat);

  function chooseSeat(chosen) {
    seat = chosen;
    const worst = review.seats[seat].worst.map((number) =>
      review.decisions.find((each) => each.number === number),
    );
    fill(summary, figures(review, review.seats[seat]));
    fill(
      mistakes,
      panel(review.in_points ? "Worst mistakes" : "Differences", mistakeList(worst, first.round.noun, go)),
    );
    fill(losses, lossBars(ownDecisions(), review.steps));
    go(worst[0]?.step ?? 0);
  }

  async function go(wanted) {
    const animate = wanted === step + 1;
    slider.value = step = Math.min(Math.max(wanted, 0), review.steps - 1);
    const asked = step;
    try {
      const frame = await get(`games/${id}/review/${step}`);
      if (asked === step && !signal.aborted) show({ ...frame, viewer: seat }, animate);
    } catch (error) {
      showProblem(error.message);
    }
  }

  function show(frame, animate) {
    const { decision, round } = frame;
    const own = ownDecisions().filter(({ mistake }) => mistake);
    const mistake = own.find((each) => each.step > step) ?? own[0];
    const now = decision
      ? judgement(decision)
      : frame.scored
        ? `${round.noun} ${round.number} is scored.`
        : "";
    const before = frame.next ?? frame.last?.text ?? "";
    const next = review.in_points ? "Next mistake" : "Next difference";
    const buttons = [
      { label: "Back", key: "←", run: () => go(step - 1), disabled: step === 0 },
      { label: "Forward", key: "→", run: () => go(step + 1), disabled: step === review.steps - 1 },
      { label: next, key: "M", primary: true, run: () => go(mistake.step), disabled: !mistake },
    ];
    table.show(frame, animate);
    table.mark(decision ? marks(decision) : []);
    room.prompt({ before, now, buttons });
    announce(`${before} ${now}`);
    fill(
      verdict,
      decision && panel("This move", rankedMoves(decision.options, { played: decision.played.action })),
    );
    fill(scores, panel("Scorecard", scorecard(frame)));
    setSubtitle(`Review of ${round.noun.toLowerCase()} ${round.number}`, frame.title);
  }

  const save = el("a.button", { href: `/api/games/${id}/record`, download: true }, "Save");
  setMenu(save, rulesButton(first, "Keys: the arrows step, and M finds a mistake."), newGameLink());
  onKey(signal, (name) => room.key(name));
  chooseSeat(seat);
}

const isBest = ({ played, best, loss }) => played.action === best.action || (loss < 0.005 && loss !== null);

function judgement(decision) {
  const { best, loss, mistake } = decision;
  if (loss === null) return mistake ? `The coach would ${best.text}.` : "The coach agrees.";
  if (isBest(decision)) return "The best move.";
  return `${mistake ? "A mistake" : "Close"}, costing ${points(loss, 2)}. Better: ${best.text}.`;
}

function marks(decision) {
  const played = {
    action: decision.played.action,
    label: "Played",
    kind: isBest(decision) ? "best" : "played",
  };
  return isBest(decision)
    ? [played]
    : [played, { action: decision.best.action, label: "Best", kind: "best" }];
}

function figures(review, own) {
  const tile = (label, value) => el("p", {}, el("b", {}, value ?? "–"), label);
  const known = (value, format, digits) => (value === null ? null : format(value, digits));
  const luck =
    review.why_no_luck ??
    `A margin of ${signed(own.margin, 1)} over the others would be ${signed(own.margin_without_luck, 1)} ` +
      "with average cards.";
  const tiles = review.in_points
    ? [
        tile("points lost", points(own.points_lost, 1)),
        tile("per decision", known(own.error_rate, points, 2)),
      ]
    : [tile("decisions", own.decisions), tile("differences", own.mistakes)];
  const count = review.in_points
    ? `Mistakes: ${own.mistakes} in ${own.decisions} decisions.`
    : "A difference is a move other than the coach's, which need not be worse.";
  return [
    el("div.tiles", {}, tiles, own.luck !== null && tile("luck", signed(own.luck, 1))),
    el("p.footnote", {}, `${count} ${luck} ${review.coach_description}`),
  ];
}

function mistakeList(worst, noun, go) {
  const row = ({ step, hole, played, best, loss }) => {
    const advice = el("small", {}, `${loss === null ? "Coach" : "Better"}: ${best.text}`);
    const words = el("span", {}, `${noun} ${hole}: ${played.text}`, advice);
    const cost = loss !== null && el("b.bad", {}, points(-loss, 1));
    return el("li", {}, el("button.row", { type: "button", onclick: () => go(step) }, words, cost));
  };
  return worst.length > 0 ? el("ol.ranked", {}, worst.map(row)) : el("p.good", {}, "None. Well played.");
}

/** A bar over the slider for each decision, as tall as what it lost. */
function lossBars(decisions, steps) {
  const cost = ({ loss, mistake }) => loss ?? Number(mistake);
  const largest = decisions.reduce((most, decision) => Math.max(most, cost(decision)), 1);
  return decisions.map((decision) =>
    el("i", {
      "--at": `${(100 * decision.step) / (steps - 1)}%`,
      "--size": `${(100 * cost(decision)) / largest}%`,
    }),
  );
}
