// What the two games on large maps, Risk and Titan, share.

import { button, html } from "./draw.js";

const ENLARGED_PIXELS = 1000;

/** A frame in which maps fit the screen, and the button that enlarges them, to be panned. */
export function lens(...maps) {
  const sheet = html("div", { class: "lens" }, maps);
  const frame = html("div", { class: "lens-frame" }, sheet);
  const toggle = button("Zoom in", () => {
    const enlarge = sheet.classList.toggle("enlarged");
    const width = Math.max(ENLARGED_PIXELS, 1.5 * frame.clientWidth);
    sheet.style.width = enlarge ? `${width}px` : "";
    toggle.textContent = enlarge ? "Zoom out" : "Zoom in";
    const focus = sheet.querySelector(".chosen") ?? sheet;
    const [inner, outer] = [focus.getBoundingClientRect(), frame.getBoundingClientRect()];
    frame.scrollBy(
      inner.x - outer.x + (inner.width - outer.width) / 2,
      inner.y - outer.y + (inner.height - outer.height) / 2);
  });
  return { frame, toggle };
}

/** Who acted last and how, and what came of it. */
export function caption({ moves }, names) {
  const move = moves.at(-1);
  return move && [move, ...(move.sequels ?? [])].map(({ seat, text }, index) =>
    [index > 0 && ". ", html("strong", { class: `seat-${seat}` }, names[seat]), " ", text]);
}
