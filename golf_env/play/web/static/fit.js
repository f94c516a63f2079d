// Sizes cards to the space that they have, for any grid, number of seats and screen.

const CARD_HEIGHT = 1.4; // in card widths, as in cards.css
const GAP = 0.1;
const LARGEST = 124;

/**
 * Keeps `--card` on `area` as large as lets its children fit, and `--abreast` at how many go in a row.
 * `shape(area)` gives a child's size in cards, and the pixels that it needs besides.
 */
export function keepFitted(area, shape) {
  const fit = () => {
    const { columns, rows, extraWidth, extraHeight } = shape(area);
    const count = area.children.length;
    let best = { width: 8, abreast: count };
    for (let lines = 1; lines <= count; lines++) {
      const abreast = Math.ceil(count / lines);
      const across = (area.clientWidth / abreast - extraWidth) / (columns * (1 + GAP) - GAP);
      const down = (area.clientHeight / lines - extraHeight) / (rows * (CARD_HEIGHT + GAP) - GAP);
      const width = Math.floor(Math.min(across, down, LARGEST));
      if (width > best.width) best = { width, abreast };
    }
    area.style.setProperty("--card", `${best.width}px`);
    area.style.setProperty("--abreast", best.abreast);
  };
  new ResizeObserver(fit).observe(area);
  return fit;
}
