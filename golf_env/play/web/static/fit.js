// Sizes cards to the space that they have, for any grid, number of seats and screen.

const [SMALLEST, LARGEST] = [8, 124]; // a card's width, in pixels

function holdsAll(box) {
  const { left, top, right, bottom } = box.getBoundingClientRect();
  return [...box.querySelectorAll(".seat, .centre")]
    .map((piece) => piece.getBoundingClientRect())
    .every((piece) => piece.left >= left && piece.top >= top && piece.right <= right && piece.bottom <= bottom);
}

function fit(box) {
  box.style.removeProperty("--fitted");
  if (getComputedStyle(box).display !== "flex") return;
  let [fits, tooWide] = [SMALLEST, LARGEST + 1];
  while (tooWide - fits > 1) {
    const width = Math.floor((fits + tooWide) / 2);
    box.style.setProperty("--fitted", `${width}px`);
    if (holdsAll(box)) fits = width;
    else tooWide = width;
  }
  box.style.setProperty("--fitted", `${fits}px`);
}

/** Keeps `--fitted` as large as lets the seats fit, in those `boxes` whose style wraps them into lines. */
export function keepFitted(...boxes) {
  const refit = () => boxes.forEach(fit);
  const observer = new ResizeObserver(refit);
  for (const box of boxes) observer.observe(box);
  return refit;
}
