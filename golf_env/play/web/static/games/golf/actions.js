// Golf's actions, which are numbers: four simple ones, a replacement for each cell, then a flip for each.

export const [DRAW, TAKE, DISCARD, KNOCK] = [0, 1, 2, 3];
const REPLACE = 4;

export const replaceAction = (cell) => REPLACE + cell;
export const flipAction = (cell, cells) => REPLACE + cells + cell;

/** The cell that an action replaces or flips, if it does. */
export function cellsOf(action, cells) {
  if (action < REPLACE) return {};
  return action < REPLACE + cells ? { replaced: action - REPLACE } : { flipped: action - REPLACE - cells };
}
