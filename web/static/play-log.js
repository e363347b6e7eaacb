// A table's list of moves. Only what changes is drawn, so a reader keeps their place in it.

import { html } from "./boards/draw.js";
import { moveLines } from "./boards/stage.js";

/** A move that is repeated, as when armies are placed in one territory, is one entry. */
function entriesOf(steps) {
  const entries = [];
  for (const moves of steps) {
    const [key, last] = [JSON.stringify(moves), entries.at(-1)];
    if (moves.length === 1 && last?.key === key) last.times++;
    else entries.push({ key, moves, times: 1 });
  }
  return entries;
}

export class Log {
  element = html("ol", { class: "log" });
  #drawn = [];

  constructor(names) {
    this.names = names;
  }

  show(steps) {
    const entries = entriesOf(steps);
    const isDrawn = ({ key, times }, at) =>
      this.#drawn[at]?.key === key && this.#drawn[at].times === times;
    let kept = 0;
    while (kept < entries.length && isDrawn(entries[kept], kept)) kept++;
    for (let left = this.#drawn.length; left > kept; left--) this.element.firstChild.remove();
    for (const { moves, times } of entries.slice(kept)) {
      this.element.prepend(html("li", {}, moveLines(moves, this.names, times)));
    }
    this.#drawn = entries;
  }
}
