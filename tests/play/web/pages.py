"""What a person does with the page, and what they see on it."""

import contextlib

from playwright.sync_api import expect


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def deal(page, preset, holes=1):
    page.locator(f"input[value={preset}]").check()
    page.get_by_label("Holes", exact=True).fill(str(holes))
    button(page, "Deal").click()


def prompt(page):
    """What the page asks for, once it is a person's turn."""
    page.wait_for_selector(".felt:not([aria-busy]) ~ .prompt.yours")
    return page.inner_text(".now")


def cards(page):
    prompt(page)
    return page.locator(".felt .slot").evaluate_all("slots => slots.map(slot => slot.ariaLabel)")


def press(page, *keys):
    for key in keys:
        prompt(page)
        page.keyboard.press(key)


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def touch(page, point):
    """A finger on whatever is there now."""
    clicks = int(page.locator("html").get_attribute("data-clicks") or 0)
    page.touchscreen.tap(*point)
    expect(page.locator("html")).to_have_attribute("data-clicks", str(clicks + 1))
    prompt(page)


@contextlib.contextmanager
def hurried(page):
    """Inside this, no time passes between presses."""
    page.evaluate("performance.now(), (window.hurried = true)")
    yield
    page.evaluate("window.hurried = false")


def off_screen(page, selector=".felt .slot, .prompt, .prompt .button, .plate"):
    return page.locator(selector).evaluate_all(
        """all => all.filter((one) => {
            const { left, top, right, bottom } = one.getBoundingClientRect();
            return left < 0 || top < 0 || right > innerWidth || bottom > innerHeight;
        }).map((one) => one.ariaLabel ?? one.className)"""
    )


def cut_menus(page):
    """The choices that a closed menu would not show in full."""
    return page.locator("select:visible").evaluate_all(
        """menus => menus.flatMap((menu) => {
            const [chosen, pen] = [menu.selectedIndex, document.createElement("canvas").getContext("2d")];
            const { fontSize, fontFamily, lineHeight } = getComputedStyle(menu);
            pen.font = `${fontSize} ${fontFamily}`;
            const cut = [...menu.options].filter((option) => {
                option.selected = true;
                const lines = Math.floor(menu.clientHeight / parseFloat(lineHeight));
                return pen.measureText(option.text).width > lines * (menu.clientWidth - 20);
            });
            menu.selectedIndex = chosen;
            return cut.map(({ text }) => text);
        })"""
    )
