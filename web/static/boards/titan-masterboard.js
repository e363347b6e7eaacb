// Titan's masterboard. Its hexes are triangles with their corners cut off.

import { clickable, counted, glide, refill, svg } from "./draw.js";
import { emblem, legionName, placeName, shifted } from "./titan-art.js";

const SIDE = 100;
const ROW = (SIDE * Math.sqrt(3)) / 2;
const [WIDTH, HEIGHT] = [8 * SIDE, 8 * ROW + 20];
const INRADIUS = ROW / 3;
const MARKER = 34;
const SHAPE = "M-27 27.5H27L37.3 9.6 10.3-37.1H-10.3L-37.3 9.6Z";
// Each gate is drawn on the hex's edge, pointing out along the x axis.
const GATES = {
  arrow: "M-3-5 6 0-3 5Z",
  arch: "M-3-5h2a5 5 0 0 1 0 10h-2Z",
  block: "M-3-4h8v8h-8Z",
};

/** 1 for a hex that stands on its long side, and -1 for one that hangs from it. */
const stance = ({ at: [column, row] }) => ((column + row) % 2 ? 1 : -1);

function centre(hex) {
  const [column, row] = hex.at;
  return [((column + 1) * SIDE) / 2, 10 + (row + 0.5) * ROW + (stance(hex) * ROW) / 6];
}

const outline = (hex, look) =>
  svg("path", { class: look, d: SHAPE, transform: `scale(1 ${stance(hex)})` });

function terrain([label, hex]) {
  const down = stance(hex);
  return svg("g", { class: `terrain-${hex.terrain}`, transform: shifted(centre(hex)) },
    svg("title", {}, `${hex.terrain} ${label}`),
    outline(hex, "ground"),
    emblem(hex.terrain, 23, 0, -6 * down),
    svg("text", { class: "hex-name", y: 15 * down }, hex.terrain),
    svg("text", { class: "hex-label", y: -29 * down }, label));
}

function gates(hex, hexes) {
  const [x, y] = centre(hex);
  return hex.exits.map(([to, gate]) => {
    const [u, v] = centre(hexes[to]);
    const angle = (Math.atan2(v - y, u - x) * 180) / Math.PI;
    const transform = `${shifted([x, y])} rotate(${angle}) translate(${INRADIUS} 13)`;
    return svg("path", { class: "gate", d: GATES[gate], transform });
  });
}

/** Where each legion stands. Those that share a hex stand side by side. */
function places(legions, hexes) {
  return new Map(legions.map(({ id, hex }) => {
    const crowd = legions.filter((other) => other.hex === hex).map((other) => other.id);
    const [x, y] = centre(hexes[hex]);
    const offset = crowd.indexOf(id) - (crowd.length - 1) / 2;
    const pitch = crowd.length > 2 ? 26 : MARKER + 1;
    return [id, [x + offset * pitch, y - 8 * stance(hexes[hex])]];
  }));
}

/** A legion's marker around the origin: its height, its number, and a crown if its Titan shows. */
export function marker({ id, seat, height, pieces }) {
  const half = MARKER / 2;
  return svg("g", { class: `marker seat-${seat}` },
    svg("rect", { x: -half, y: -half, width: MARKER, height: MARKER, rx: 6 }),
    svg("text", { class: "height", y: 4 }, height),
    svg("text", { class: "marker-number", x: -9, y: -10 }, id.split(".")[1]),
    pieces?.includes("Titan") && emblem("Titan", 10, 9, -10));
}

function target(hex, { label, action, look, recruit }) {
  const shape = svg("g", { class: `target ${look}`, transform: shifted(centre(hex)) },
    svg("title", {}, recruit ? `${label}, to recruit: ${recruit}` : label),
    outline(hex, "halo"),
    recruit && svg("g", { class: "prospect", transform: shifted([0, -6 * stance(hex)]) },
      svg("circle", { r: 14 }), emblem(recruit, 19)));
  return clickable(shape, label, action);
}

export function masterboard({ hexes }, names) {
  const [marks, markers, targets] = [svg("g"), svg("g"), svg("g")];
  const grounds = new Map(Object.entries(hexes).map((entry) => [entry[0], terrain(entry)]));
  const element = svg("svg",
    { class: "map", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "Masterboard" },
    [...grounds.values()],
    Object.values(hexes).map((hex) => gates(hex, hexes)),
    marks, markers, targets);

  function legion(one, place, orders) {
    const contents = one.pieces?.join(", ") ?? counted(one.height, "hidden piece");
    const offer = orders.legions?.get(one.id);
    const looks = [offer && "ready", one.id === orders.legion && "chosen", one.moved && "moved"];
    const shape = svg("g", { class: looks.filter(Boolean).join(" "), transform: shifted(place) },
      svg("title", {}, `${names[one.seat]}, ${legionName(one.id)}: ${contents}`), marker(one));
    const label = `Choose ${legionName(one.id)} in ${placeName(one.hex, hexes)}`;
    return offer ? clickable(shape, label, offer) : shape;
  }

  function draw({ position, before, animate }, orders) {
    const [now, then] = [position, before ?? position].map((one) => places(one.legions, hexes));
    const fought = position.legions.filter((one) =>
      position.legions.some((other) => other.hex === one.hex && other.seat !== one.seat));
    refill(marks, fought.map(({ hex }) =>
      svg("g", { transform: shifted(centre(hexes[hex])) }, outline(hexes[hex], "contested"))));
    refill(markers, position.legions.map((one) => {
      const [to, from] = [now.get(one.id), then.get(one.id) ?? now.get(one.id)];
      const shape = legion(one, to, orders);
      if (Math.hypot(from[0] - to[0], from[1] - to[1]) < MARKER) return shape;
      marks.append(svg("path", { class: `trail seat-${one.seat}`, d: `M${from} ${to}` }));
      const translate = [`${from[0] - to[0]}px ${from[1] - to[1]}px`, "0 0"];
      if (animate) glide(shape, { translate }, { duration: 300 });
      return shape;
    }));
    const open = orders.hexes ?? new Map();
    grounds.forEach((one, label) => one.classList.toggle("dim", open.size > 0 && !open.has(label)));
    refill(targets, [...open].map(([label, offer]) => target(hexes[label], offer)));
  }

  return { element, draw };
}
