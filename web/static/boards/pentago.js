// Pentago-Swap: click a hole, then the two quadrants to swap.

import { button, clickable, glide, html, refill, svg } from "./draw.js";

const QUADRANTS = { TL: "top left", TR: "top right", BL: "bottom left", BR: "bottom right" };
const NAMES = Object.keys(QUADRANTS);
const [PITCH, TILE, GAP, MARGIN] = [80, 256, 12, 38];
const SIZE = 2 * (TILE + MARGIN) + GAP;
const CELLS = [...Array(36).keys()];

const rowOf = (cell) => Math.floor(cell / 6);
const quadrantOf = (cell) => 2 * Math.floor(cell / 18) + Math.floor((cell % 6) / 3);
const cellName = (cell) => "ABCDEF"[cell % 6] + (rowOf(cell) + 1);
const edge = (half) => MARGIN + half * (TILE + GAP);
const centre = (index) => edge(Math.floor(index / 3)) + TILE / 2 + ((index % 3) - 1) * PITCH;
const corner = (quadrant) => ({ x: edge(quadrant % 2), y: edge(quadrant >> 1) });
const spot = (cell) => ({ cx: centre(cell % 6), cy: centre(rowOf(cell)) });
const square = (quadrant) => ({ ...corner(quadrant), width: TILE, height: TILE, rx: 22 });

/** The swap of a move, and the cell to which it carried the new stone. */
function readMove(line) {
  const [row, column, ...names] = line.split(" ");
  const swap = names.map((name) => NAMES.indexOf(name));
  const from = quadrantOf(6 * row + Number(column));
  const to = swap.includes(from) ? swap.find((quadrant) => quadrant !== from) : from;
  return { swap, cell: 6 * (3 * (to >> 1) + (row % 3)) + 3 * (to % 2) + (column % 3) };
}

function backdrop() {
  const shine = (colour) =>
    svg("radialGradient", { id: `stone-${colour}`, cx: 0.35, cy: 0.3, r: 0.8 },
      svg("stop", { offset: 0, class: `shine-${colour}` }),
      svg("stop", { offset: 1, class: `shade-${colour}` }));
  const labels = [..."ABCDEF"].map((letter, index) => [
    svg("text", { class: "label", x: centre(index), y: MARGIN / 2 }, letter),
    svg("text", { class: "label", x: MARGIN / 2, y: centre(index) }, index + 1),
  ]);
  return [
    svg("defs", {}, shine("w"), shine("b")),
    svg("rect", { class: "tray", width: SIZE, height: SIZE, rx: 30 }),
    labels,
  ];
}

function tile(quadrant, cells, newest) {
  const holes = CELLS.filter((cell) => quadrantOf(cell) === quadrant).map((cell) => [
    svg("circle", { class: "hole", ...spot(cell), r: 24 }),
    cells[cell] !== "." &&
      svg("circle", { class: "stone", ...spot(cell), r: 31, fill: `url(#stone-${cells[cell]})` }),
    cell === newest && svg("circle", { class: "newest", ...spot(cell), r: 8 }),
  ]);
  return svg("g", {}, svg("rect", { class: "tile", ...square(quadrant) }), holes);
}

function strike(five) {
  const [start, end] = [spot(five[0]), spot(five.at(-1))];
  const line = svg("line", { class: "five", x1: start.cx, y1: start.cy, x2: end.cx, y2: end.cy });
  glide(line, { opacity: [0, 1] }, { delay: 600, duration: 200 });
  return line;
}

function slide(tiles, swap) {
  for (const [to, from] of [swap, swap.toReversed()]) {
    const [x, y] = [corner(from).x - corner(to).x, corner(from).y - corner(to).y];
    tiles[to].parentNode.append(tiles[to]);
    glide(tiles[to], { translate: [`${x}px ${y}px`, "0 0"] }, { delay: 200, duration: 450 });
  }
}

export function mount(element, { panel, play }) {
  const [stones, targets] = [svg("g"), svg("g")];
  const hint = html("p", { class: "hint" });
  element.append(
    svg("svg", { viewBox: `0 0 ${SIZE} ${SIZE}`, role: "group", "aria-label": "Pentago board" },
      backdrop(), stones, targets),
  );
  panel.append(hint);

  function drawStones(cells, newest, fives) {
    const tiles = NAMES.map((_, quadrant) => tile(quadrant, cells, newest));
    refill(stones, svg("g", {}, tiles), fives.map(strike));
    return tiles;
  }

  function offerHoles(frame) {
    refill(hint, "Choose a hole for your stone.");
    refill(targets, frame.choices.map((cell) => {
      const hole = svg("circle", { class: `target seat-${frame.seat}`, ...spot(cell), r: 31 });
      return clickable(hole, `Place on ${cellName(cell)}`, () => {
        drawStones([...frame.position.cells].with(cell, "wb"[frame.seat]), cell, []);
        offerSwaps(frame, cell, null);
      });
    }));
  }

  function offerSwaps(frame, cell, first) {
    const choose = (name) => {
      if (first === null || first === name) offerSwaps(frame, cell, first ? null : name);
      else play(`${rowOf(cell)} ${cell % 6} ${first} ${name}`);
    };
    refill(hint,
      first ? "Choose the quadrant to swap it with." : "Now choose two quadrants to swap.",
      button("Take the stone back", () => show({ ...frame, animate: false })));
    refill(targets, NAMES.map((name, quadrant) => {
      const look = name === first ? "quadrant chosen" : "quadrant";
      const shape = svg("rect", { class: look, ...square(quadrant) });
      return clickable(shape, `Swap ${QUADRANTS[name]}`, () => choose(name));
    }));
  }

  function show(frame) {
    const move = frame.moves[0]?.line ? readMove(frame.moves[0].line) : null;
    const tiles = drawStones(frame.position.cells, move?.cell, frame.position.fives);
    if (move && frame.animate) slide(tiles, move.swap);
    refill(targets);
    refill(hint);
    if (frame.choices) offerHoles(frame);
  }

  return show;
}
