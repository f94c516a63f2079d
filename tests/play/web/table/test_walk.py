"""Two people blunder about in two tabs. A model says what each tab may show, and what the record holds."""

import contextlib
import random

import pytest

from golf_env import Record
from tests.play.web.browser import PHONE
from tests.play.web.client import NAMES, dealt, saved, saved_game
from tests.play.web.pages import hurried, prompt

SEED = 0
# Notes each request and each private card that is ever drawn. While `slow`, a reply waits for `deliver`.
WATCHER = """
const realFetch = fetch;
Object.assign(window, { sent: [], glimpsed: [] });
window.fetch = async (url, options) => {
  const response = await realFetch(url, options);
  if (!url.includes("games/") || !options) return response;
  await response.clone().text();
  sent.push({ verb: url.split("/").at(-1), ...JSON.parse(options.body) });
  if (window.slow) await new Promise((deliver) => Object.assign(window, { deliver, slow: false }));
  return response;
};
window.answered = async () => {
  while (!window.deliver && document.querySelector("[aria-busy]")) await new Promise((on) => setTimeout(on));
};
window.privateCards = () =>
  [...document.querySelectorAll(".slot.remembered, .hand .slot:has(.face)")].map((slot) => {
    const owner = slot.closest(".seat")?.querySelector(".name").textContent ?? "held";
    const place = [...slot.parentElement.querySelectorAll(".slot")].indexOf(slot);
    return `${owner} ${place} ${slot.querySelector(".index").textContent}`;
  });
const watcher = new MutationObserver(() => glimpsed.push(...privateCards()));
watcher.observe(document, { childList: true, subtree: true });
"""
# The middle of something to tap, of the first kind that the page has.
AIM = """([kinds, share]) => {
  const all = kinds.map((kind) => document.querySelectorAll(kind)).find(({ length }) => length);
  const { x, y, width, height } = all[Math.floor(share * all.length)].getBoundingClientRect();
  return [x + width / 2, y + height / 2];
}"""
GO_ON = [".curtain button", ".prompt .primary[aria-keyshortcuts=Enter]", ".legal:not(.quiet)", ".legal"]
TAKE, UNDO = [".prompt [aria-keyshortcuts=T]", *GO_ON], [".prompt [aria-keyshortcuts=U]"]


def private_cards(view):
    """As the watcher writes them."""
    if hasattr(view, "hand"):
        return {f"{NAMES[view.seat]} {place} {rank}" for place, rank in enumerate(view.hand)}
    held = {f"held 0 {view.held}"} if view.held else set()
    return held | {
        f"{name} {cell} {rank}"
        for name, grid, face_up in zip(NAMES, view.grids, view.face_up, strict=False)
        for cell, rank in enumerate(grid)
        if rank and not face_up[cell]
    }


class Walk:
    def __init__(self, record, seed):
        self.record, self.moves, self.random, self.happened = record, [], random.Random(seed), set()

    def game_after(self, moves):
        return Record(self.record.rules, self.record.seats, self.record.seed, moves=moves).game


class Tab:
    """It shows the position after the moves that it `saw`, with the curtain `lifted` for a seat or none."""

    def __init__(self, walk, page):
        self.walk, self.page, self.allowed = walk, page, set()
        page.add_init_script(WATCHER)
        self.reload()

    def reload(self):
        self.page.reload()
        self._opened()

    def leave_and_go_back(self):
        self.page.evaluate("location.hash = ''")
        self.page.wait_for_selector(".start")
        self.page.evaluate("window.deliver?.(); window.deliver = null; glimpsed.length = 0")
        self.page.go_back()
        self._opened()

    def _opened(self):
        self.awaited, self.allowed = None, set()
        self._drawn(list(self.walk.moves), None)

    def tap(self, kinds=GO_ON, double=False, slow=False):
        page, walk = self.page, self.walk
        point = page.evaluate(AIM, [kinds, walk.random.random()])
        lifts = kinds is not UNDO and page.locator(".curtain").count()
        page.evaluate("(slow) => (window.slow = slow)", slow)
        with hurried(page) if double else contextlib.nullcontext():
            for _ in range(1 + double):
                page.mouse.click(*point)
                page.evaluate("answered()")
        if page.locator("dialog").count():
            page.keyboard.press("Enter")
            page.evaluate("answered()")
        if not (sent := page.evaluate("(window.slow = false), sent.splice(0)")):
            return
        (request,) = sent
        self.awaited = self._outcome(request, lifts)
        if not slow:
            self.deliver()

    def _outcome(self, request, lifts):
        """The moves that the reply will show, and for whom. A stale request has no effect."""
        walk = self.walk
        if self.saw != walk.moves:
            walk.happened.add("stale")
            return "stale"
        walk.happened.add(request["verb"])
        if request["verb"] == "move":
            walk.moves.append(request["action"])
        elif request["verb"] == "take-back":
            walk.moves.pop()
        game = walk.game_after(walk.moves)
        stays = game.player == self.lifted and not (request["verb"] == "move" and game.hole_ended)
        return list(walk.moves), game.player if lifts or stays else None

    def deliver(self):
        outcome, self.awaited = self.awaited, None
        self.page.evaluate("window.deliver?.(); window.deliver = null")
        if outcome == "stale":
            self._drawn(list(self.walk.moves), None)
            assert "moved on" in self.page.inner_text(".prompt .bad")
        else:
            self._drawn(*outcome)

    def _drawn(self, saw, lifted):
        self.saw, self.lifted, game = saw, lifted, self.walk.game_after(saw)
        prompt(self.page)
        seats = range(2) if lifted is None else [lifted]
        before, self.allowed = self.allowed, set.intersection(*(private_cards(game.view(s)) for s in seats))
        shown, glimpsed = self.page.evaluate("[privateCards(), glimpsed.splice(0)]")
        assert set(shown) == self.allowed
        assert set(glimpsed) <= before | self.allowed


@pytest.mark.parametrize(
    ("preset", "options", "steps", "also"),
    [("four-card", {"max_turns": 2}, 40, {"take-back"}), ("skip-bo", {}, 30, set())],
)
def test_no_walk_shows_a_private_card_or_loses_or_doubles_a_move(site, records, preset, options, steps, also):
    record, id = saved_game(preset, (None, None), dealt, **options)
    walk = Walk(record, SEED)
    tab, other = (Tab(walk, site.open(PHONE, f"#play/{id}")) for _ in range(2))
    mishaps = ["reload", "back", "restart", *["switch", "undo", "slow", "double"] * (steps // 10)]
    plan = mishaps + ["tap"] * (steps - len(mishaps))
    walk.random.shuffle(plan)
    for step in plan:
        if step == "switch":
            tab, other = other, tab
        elif step == "restart":
            site.restart()
        elif step == "reload":
            tab.reload()
        elif step == "back":
            tab.leave_and_go_back()
        elif tab.awaited:
            tab.page.mouse.click(*tab.page.evaluate(AIM, [GO_ON, walk.random.random()]))  # impatiently
            tab.deliver()
        elif step == "undo":
            tab.tap(TAKE)  # which shows no card, and so may be taken back
            tab.tap(UNDO)
        else:
            tab.tap(double=step == "double", slow=step == "slow")
        assert saved(records).moves == walk.moves
    assert {"move", "continue", "stale", *also} <= walk.happened
    assert len(walk.moves) >= steps // 10
