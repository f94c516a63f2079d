// The saved games, newest first: to continue, review or put away.

import { post, postText } from "../api.js";
import { agrees } from "../dialogs.js";
import { button, count, el, fill, listOf, panel, showProblem } from "../dom.js";

const AT_FIRST = 3;
const MORE = 50;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });

const addressOf = ({ id, over }) => `#${over ? "review" : "play"}/${id}`;

export function savedGames({ games: all, damaged }) {
  let games = all.map((game) => ({ ...game, when: WHEN.format(new Date(game.date)) }));
  let shown = AT_FIRST;
  const [list, footer] = [el("ol.saved"), el("div.saved-footer")];
  const onkeydown = (event) => event.key === "Enter" && event.preventDefault(); // it would deal
  const label = "Find a player, a game or a date";
  const search = el("input", {
    type: "text",
    placeholder: label,
    "aria-label": label,
    oninput: draw,
    onkeydown,
  });
  const file = el("input", {
    type: "file",
    accept: ".json,application/json",
    hidden: true,
    onchange: takeIn,
  });

  function draw() {
    const wanted = search.value.toLowerCase().split(/\s+/);
    const found = games.filter(({ title, names, when, result }) => {
      const words = [title, ...names, when, result].join(" ").toLowerCase();
      return wanted.every((word) => words.includes(word));
    });
    const more = () => {
      shown += MORE;
      draw();
    };
    search.hidden = shown === AT_FIRST;
    fill(
      list,
      found.slice(0, shown).map((game) => row(game, putAway)),
    );
    fill(
      footer,
      found.length === 0 &&
        el("span.muted", {}, games.length ? "No game matches." : "Every game is saved here."),
      found.length > shown &&
        button({ label: `Show more (${shown} of ${count(found.length, "game")})`, run: more }),
      button({ label: "Open a record…", run: () => file.click() }),
    );
  }

  async function putAway(game) {
    const text = `${game.title} of ${game.when} leaves this list. Its file is kept, in a folder among your games.`;
    if (!(await agrees({ title: "Put this game away?", text, yes: "Put it away" }))) return;
    try {
      await post(`games/${game.id}/put-away`);
      games = games.filter((other) => other !== game);
      draw();
    } catch (error) {
      showProblem(error.message);
    }
  }

  async function takeIn() {
    const [chosen] = file.files;
    try {
      location.hash = addressOf(await postText("records", await chosen.text()));
    } catch (error) {
      showProblem(error.status === 413 ? `${chosen.name} is too large to open here.` : error.message);
    }
    file.value = "";
  }

  draw();
  const summary = el("summary", {}, `${count(damaged.length, "file")} could not be read`);
  const unread = damaged.length > 0 && el("details", {}, summary, listOf("ul.sentences", damaged));
  return panel("Your games", search, list, footer, file, unread);
}

function row(game, putAway) {
  const { title, when, result, over } = game;
  const about = `${title} of ${when}`;
  const verb = over ? "Review" : "Continue";
  return el(
    "li",
    {},
    el("span", {}, el("b", {}, title), el("small.when", {}, when), el("small", {}, result)),
    el(
      over ? "a.button" : "a.button.primary",
      { href: addressOf(game), "aria-label": `${verb} ${about}` },
      verb,
    ),
    el(
      "button.button",
      { type: "button", "aria-label": `Put away ${about}`, title: "Put away", onclick: () => putAway(game) },
      "×",
    ),
  );
}
