// Sizes cards to the space that they have, for any grid, number of seats and screen.

const CARD_HEIGHT = 1.4; // in card widths, as in cards.css
const GAP = 0.1;
const LARGEST = 124;

/**
 * Lays out the children of the grid `area` in rows, with `--card` as large as lets them all fit.
 * `shape(area)` gives a child's size in cards, and the pixels that it needs besides. It may cap `--card`.
 */
export function keepFitted(area, shape) {
  const fit = () => {
    const { columns, rows, extraWidth, extraHeight, largest = LARGEST } = shape(area);
    const count = area.children.length;
    let best = { width: 8, abreast: count };
    for (let lines = 1; lines <= count; lines++) {
      const abreast = Math.ceil(count / lines);
      const across = (area.clientWidth / abreast - extraWidth) / (columns * (1 + GAP) - GAP);
      const down = (area.clientHeight / lines - extraHeight) / (rows * (CARD_HEIGHT + GAP) - GAP);
      const width = Math.floor(Math.min(across, down, largest));
      if (width > best.width) best = { width, abreast };
    }
    area.style.setProperty("--card", `${best.width}px`);
    area.style.gridTemplateColumns = `repeat(${2 * best.abreast}, minmax(0, 1fr))`;
    // Each child spans two columns, so that a short last row can be centred.
    const short = count % best.abreast;
    [...area.children].forEach((child, index) => {
      child.style.gridColumn = `${index === count - short ? best.abreast - short + 1 : "auto"} / span 2`;
    });
  };
  new ResizeObserver(fit).observe(area);
  return fit;
}
