// The saved games, newest first: to continue, review, put away or bring back. Beside them, the error rates.

import { get, post, postText } from "../api.js";
import { agrees } from "../dialogs.js";
import { button, count, el, fill, listOf, panel, showProblem } from "../dom.js";
import { trends } from "./trend.js";

const AT_FIRST = 3;
const MORE = 50;
const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const FIND = "Find a player, a game or a date";

const addressOf = ({ id, over }) => `#${over ? "review" : "play"}/${id}`;
const when = ({ date }) => WHEN.format(new Date(date));
const about = (game) => `${game.title} of ${when(game)}`;

export class SavedGames {
  element = el("div.history");
  #list = el("ol.saved");
  #footer = el("div.saved-footer");
  #shelfTitle = el("summary");
  #shelfList = el("ol.saved");
  #shelf = el("details", { ontoggle: () => this.#drawShelf() }, this.#shelfTitle, this.#shelfList);
  #search = el("input", { type: "text", placeholder: FIND, "aria-label": FIND, oninput: () => this.#drawList() });
  #file = el("input", { type: "file", accept: ".json,application/json", hidden: true, onchange: () => this.#takeIn() });
  #shown = AT_FIRST;
  #lobby;

  constructor(lobby) {
    this.#draw(lobby);
  }

  /** Asks the server again, after it has done what `path` names, if anything. */
  async refresh(path) {
    try {
      if (path) await post(path);
      this.#draw(await get("lobby"));
    } catch (error) {
      showProblem(error.message);
    }
  }

  #draw(lobby) {
    const { damaged } = (this.#lobby = lobby);
    const summary = el("summary", {}, `${count(damaged.length, "file")} could not be read`);
    const unread = damaged.length > 0 && el("details", {}, summary, listOf("ul.sentences", damaged));
    const games = panel("Your games", this.#search, this.#list, this.#footer, this.#file, this.#shelf, unread);
    fill(this.element, games, trends(lobby.trends));
    this.#drawList();
    this.#drawShelf();
  }

  #drawList() {
    const { games } = this.#lobby;
    const wanted = this.#search.value.toLowerCase().split(/\s+/);
    const found = games.filter((game) => {
      const words = [about(game), ...game.names, game.result].join(" ").toLowerCase();
      return wanted.every((word) => words.includes(word));
    });
    const more = () => {
      this.#shown += MORE;
      this.#drawList();
    };
    this.#search.hidden = this.#shown === AT_FIRST;
    fill(
      this.#list,
      found.slice(0, this.#shown).map((game) => this.#row(game)),
    );
    fill(
      this.#footer,
      found.length === 0 && el("span.muted", {}, games.length ? "No game matches." : "Every game is saved here."),
      found.length > this.#shown &&
        button({ label: `Show more (${this.#shown} of ${count(found.length, "game")})`, run: more }),
      button({ label: "Open a record…", run: () => this.#file.click() }),
    );
  }

  #row(game) {
    const [selector, verb] = game.over ? ["a.button", "Review"] : ["a.button.primary", "Continue"];
    const counts = game.why_not_counted ? `Not in the error rate: ${game.why_not_counted}` : "In the error rate";
    const putAway = { "aria-label": `Put away ${about(game)}`, title: "Put away", onclick: () => this.#putAway(game) };
    return el(
      "li",
      {},
      describe(game, el("small.muted", {}, counts)),
      el(selector, { href: addressOf(game), "aria-label": `${verb} ${about(game)}` }, verb),
      el("button.button", putAway, "×"),
    );
  }

  /** Its rows are made only while it is open, since it can be long. */
  #drawShelf() {
    const { shelf } = this.#lobby;
    const row = (game) => {
      const onclick = () => this.refresh(`shelf/${game.id}/bring-back`);
      const back = el("button.button", { "aria-label": `Bring back ${about(game)}`, onclick }, "Bring back");
      return el("li", {}, describe(game), back);
    };
    this.#shelf.hidden = shelf.length === 0;
    fill(this.#shelfTitle, `${count(shelf.length, "game")} put away`);
    fill(this.#shelfList, this.#shelf.open && shelf.map(row));
  }

  async #putAway(game) {
    const fate = game.elsewhere ? "Its file stays where it is." : "You can bring it back from under the list.";
    const text = `${about(game)} leaves this list. ${fate}`;
    if (await agrees({ title: "Put this game away?", text, yes: "Put it away" })) {
      await this.refresh(`games/${game.id}/put-away`);
    }
  }

  async #takeIn() {
    const [chosen] = this.#file.files;
    try {
      location.hash = addressOf(await postText("records", await chosen.text()));
    } catch (error) {
      showProblem(error.status === 413 ? `${chosen.name} is too large to open here.` : error.message);
    }
    this.#file.value = "";
  }
}

function describe(game, note = null) {
  const { title, result, progress } = game;
  const standing = progress ? `${result} (${progress})` : result;
  return el("span", {}, el("b", {}, title), el("small.when", {}, when(game)), el("small", {}, standing), note);
}
