// Titan's battlelands. Pieces that have not entered wait beside the map, on their own side.

import { clickable, glide, refill, svg } from "./draw.js";
import { counter, emblem, shifted } from "./titan-art.js";

const RADIUS = 52;
const APOTHEM = (RADIUS * Math.sqrt(3)) / 2;
const [WIDTH, HEIGHT] = [660, 12 * APOTHEM + 24];
const BENCH = { margin: 42, pitch: 72, places: 7 };
const HEXAGON = `M${[0, 1, 2, 3, 4, 5].map((corner) => [Math.cos, Math.sin].map((wave) =>
  ((RADIUS - 1) * wave((corner * Math.PI) / 3)).toFixed(1))).join(" ")}Z`;
const HAZARD_EMBLEMS = {
  bramble: "Brush", drift: "Tundra", bog: "Swamp", sand: "Desert",
  volcano: "Dragon", tree: "Woods", tower: "Tower",
};
// A hexside lies along the y axis, with the higher hex to its left.
const HEXSIDES = {
  slope: "M0-24v48M0-20h-7M0-12h-7M0-4h-7M0 4h-7M0 12h-7M0 20h-7",
  dune: "M0-24a8 8 0 0 0 0 16 8 8 0 0 0 0 16 8 8 0 0 0 0 16Z",
  wall: "M2-26v52h-9v-10h4v-11h-4v-10h4v-11h-4v-10Z",
  cliff: "M0-24l-10 6 10 6-10 6 10 6-10 6 10 6-10 6 10 6Z",
};

const centre = ([q, r]) =>
  [WIDTH / 2 + 1.5 * RADIUS * (q - 2.5), HEIGHT / 2 - APOTHEM * (2 * r + q - 2)];

function field(label, place, land, dim) {
  const [hazard, level] = [land.hazards[label], land.levels[label]];
  const look = `hazard-${hazard ?? "none"} ${dim ? "dim" : ""}`;
  return svg("g", { class: look, transform: shifted(place) },
    svg("title", {}, [label, hazard, level && `level ${level}`].filter(Boolean).join(", ")),
    svg("path", { class: "ground", d: HEXAGON }),
    level > 0 && svg("path", { class: `level-${level}`, d: HEXAGON }),
    hazard && emblem(HAZARD_EMBLEMS[hazard], 38),
    svg("text", { class: "field-label", y: -26 }, label),
    level > 0 && svg("text", { class: "field-label", y: 27 }, "▲".repeat(level)));
}

function hexside({ kind, top, bottom }, centres) {
  const [[x, y], [u, v]] = [centres[top], centres[bottom]];
  const angle = (Math.atan2(v - y, u - x) * 180) / Math.PI;
  const transform = `${shifted([x, y])} rotate(${angle}) translate(${APOTHEM - 1} 0)`;
  return svg("path", { class: `hexside ${kind}`, d: HEXSIDES[kind], transform },
    svg("title", {}, `${kind}, with ${top} on top`));
}

/** A small picture of each hazard of a land, by name. */
export function legend(land) {
  const key = (look, ...shapes) =>
    svg("svg", { class: `key ${look}`, viewBox: "-52 -52 104 104" },
      svg("path", { class: "ground", d: HEXAGON }), shapes);
  return new Map([
    ...Object.values(land.hazards).map((hazard) =>
      [hazard, key(`hazard-${hazard}`, emblem(HAZARD_EMBLEMS[hazard], 60))]),
    ...land.hexsides.map(({ kind }) => [kind, key("hazard-none",
      svg("path", { class: `hexside ${kind}`, d: HEXSIDES[kind], transform: "scale(1.6)" }))]),
  ]);
}

function token(piece, seat, kinds, offer) {
  const slain = piece.hits >= piece.power;
  return svg("g", { class: `seat-${seat} ${slain ? "slain" : ""} ${piece.done ? "spent" : ""}` },
    svg("title", {}, `${piece.kind}: ${piece.hits} of ${piece.power} hits`),
    counter(piece.kind, kinds[piece.kind], piece.power),
    slain && svg("path", { class: "cross", d: "M-24-24 24 24M24-24-24 24" }),
    piece.hits > 0 && !slain && svg("g", { class: "hits", transform: shifted([31, 0]) },
      svg("circle", { r: 12 }), svg("text", {}, piece.hits)),
    offer?.note && svg("g", { class: "odds", transform: shifted([0, 39]) },
      svg("rect", { x: -42, y: -9, width: 84, height: 18, rx: 9 }), svg("text", {}, offer.note)));
}

/** A line from the striker to its target, if the last answer was a strike. */
function blow({ moves }, places) {
  const [verb, ...pieces] = moves.at(-1)?.line?.split(" ") ?? [];
  const [from, to] = pieces.map((piece) => places.get(piece));
  if (!["strike", "penalty"].includes(verb) || !from || !to) return null;
  const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
  const [tip, angle] = [Math.hypot(dx, dy) - 24, (Math.atan2(dy, dx) * 180) / Math.PI];
  const d = `M26-2L${tip - 16}-4v-7L${tip} 0l-16 11v-7L26 2Z`;
  return svg("path", { class: "blow", d, transform: `${shifted(from)} rotate(${angle})` });
}

export function battleland({ fields, lands, kinds }) {
  const centres = Object.fromEntries(Object.keys(fields).map((one) => [one, centre(fields[one])]));
  const element = svg("svg",
    { class: "map", viewBox: `0 0 ${WIDTH} ${HEIGHT}`, role: "group", "aria-label": "Battleland" });

  function places({ pieces, entries }) {
    const across = entries.map((entry) => centres[entry[1]][0]);
    return new Map(pieces.map(({ id, side, field }) => {
      const x = across[side] < across[1 - side] ? BENCH.margin : WIDTH - BENCH.margin;
      const y = HEIGHT / 2 + BENCH.pitch * ((id % BENCH.places) - (BENCH.places - 1) / 2);
      return [id, field ? centres[field] : [x, y]];
    }));
  }

  function entrances({ entries, pieces, terrain, turn }, seats) {
    const waits = (side) => pieces.some((piece) => piece.side === side && !piece.field);
    const deploys = (side) => terrain === "Tower" && side === 0 && turn === 1;
    return entries.map((entry, side) => waits(side) && !deploys(side) && entry.map((label) =>
      svg("path", {
        class: `entrance seat-${seats[side]}`,
        d: HEXAGON,
        transform: `${shifted(centres[label])} scale(0.92)`,
      })));
  }

  function ground(terrain, isDim, marks) {
    const land = lands[terrain];
    return svg("g", { class: `terrain-${terrain}` },
      Object.entries(centres).map(([label, place]) => field(label, place, land, isDim(label))),
      marks, land.hexsides.map((one) => hexside(one, centres)));
  }

  function target(labels, name, action) {
    const halos = labels.map((label) => svg("path",
      { class: "halo", d: HEXAGON, transform: `${shifted(centres[label])} scale(0.78)` }));
    return clickable(svg("g", { class: "target" }, halos), name, action);
  }

  function draw(frame, orders) {
    const { battle, engagement: { seats } } = frame.position;
    const [now, then] = [places(battle), places(frame.before?.battle ?? battle)];
    const pieces = battle.pieces.map((piece) => {
      const [offer, to] = [orders.pieces?.get(piece.id), now.get(piece.id)];
      const look = piece.id === orders.piece ? "chosen" : offer?.look;
      const shape = svg("g", { class: look, transform: shifted(to) },
        token(piece, seats[piece.side], kinds, offer));
      const from = then.get(piece.id) ?? to;
      const translate = [`${from[0] - to[0]}px ${from[1] - to[1]}px`, "0 0"];
      if (frame.animate) glide(shape, { translate }, { duration: 250 });
      return offer ? clickable(shape, offer.label, offer.action) : shape;
    });
    const open = orders.fields ?? new Map();
    const targets = [...open].map(([label, action]) => target([label], `Move to ${label}`, action));
    const isDim = (label) => open.size > 0 && !open.has(label);
    refill(element,
      ground(battle.terrain, isDim, entrances(battle, seats)), targets, pieces, blow(frame, now));
  }

  /** The empty land, with the `sides` by which an attacker may enter. */
  function drawApproach({ terrain, seat, sides }) {
    refill(element, ground(terrain, () => false, []),
      svg("g", { class: `approach seat-${seat}` },
        sides.map(({ fields, label, action }) => target(fields, label, action))));
  }

  return { element, draw, drawApproach };
}
