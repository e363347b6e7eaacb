// Ghost in the Cell: factories, and the troops and bombs on their way between them.

import { counted, glide, html, refill, svg } from "./draw.js";

const SCALE = 1 / 16; // from the game's units to ours
const MARGIN = 28;
const LANE = 7; // traffic keeps to one side, so that opposing troops pass each other
const MOTION = { duration: 450, easing: "linear" };
const UPRIGHT = matchMedia("(max-width: 600px)");

const side = (owner) => (owner < 0 ? "neutral" : `seat-${owner}`);
const at = ({ x, y }) => `translate(${x} ${y})`;

/** The map's geometry. On a narrow screen it stands on end. */
function survey({ width, height, radius, places, distances }, upright) {
  const point = ([x, y]) => ({ x: SCALE * (upright ? y : x), y: SCALE * (upright ? x : y) });
  return { size: point([width, height]), radius: radius * SCALE, spots: places.map(point),
    distances };
}

/** Where a troop or bomb is after a turn, and the direction in which it flies. */
function locate(map, { source, target, lands }, turn) {
  const [from, to] = [map.spots[source], map.spots[target]];
  const length = Math.hypot(to.x - from.x, to.y - from.y);
  const [dx, dy] = [(to.x - from.x) / length, (to.y - from.y) / length];
  const share = 1 - (lands - turn) / (map.distances[source][target] + 1);
  const gone = map.radius + share * (length - 2 * map.radius);
  const angle = (Math.atan2(dy, dx) * 180) / Math.PI;
  return { x: from.x + gone * dx - LANE * dy, y: from.y + gone * dy + LANE * dx, angle };
}

function line(from, to, look) {
  return svg("line", { class: look, x1: from.x, y1: from.y, x2: to.x, y2: to.y });
}

function factory(map, { owner, cyborgs, production, disabled }, id) {
  const r = map.radius;
  const pips = [0, 1, 2].map((index) => svg("rect", {
    class: index < production ? "pip on" : "pip",
    x: 12 * index - 16.5, y: 0.36 * r, width: 9, height: 6, rx: 2,
  }));
  const stopped = disabled > 0 ? `, stopped for ${counted(disabled, "turn")}` : "";
  const look = `factory ${side(owner)} ${stopped && "disabled"}`;
  return svg("g", { class: look, transform: at(map.spots[id]) },
    svg("title", {},
      `Factory ${id}: ${counted(cyborgs, "cyborg")}, production ${production}${stopped}`),
    svg("circle", { class: "halo", r: r + 5 }),
    svg("circle", { class: "hull", r: r - 2 }),
    svg("text", { class: "id", y: -0.62 * r }, id),
    svg("text", { class: "garrison", y: -0.06 * r }, cyborgs),
    pips,
    stopped && svg("g", { class: "timer", transform: at({ x: 0.75 * r, y: -0.75 * r }) },
      svg("circle", { r: 10 }), svg("text", {}, disabled)));
}

function troopShape({ cyborgs }, angle) {
  const r = Math.min(8 + Math.sqrt(cyborgs), 17);
  const nose = `M${0.55 * r} ${-0.8 * r}L${1.6 * r} 0L${0.55 * r} ${0.8 * r}z`;
  return [
    svg("path", { d: nose, transform: `rotate(${angle})` }),
    svg("circle", { r }),
    svg("text", {}, cyborgs),
  ];
}

function bombShape({ lands }, turn) {
  return [
    svg("path", { class: "fuse", d: "M7 -9q4 -9 11 -8" }),
    svg("circle", { class: "spark", cx: 18, cy: -17, r: 3.5 }),
    svg("circle", { class: "shell", r: 13 }),
    svg("text", {}, lands - turn),
  ];
}

function flyer(map, item, turn, animate) {
  const [now, then] = [locate(map, item, turn), locate(map, item, turn - 1)];
  const isTroop = "cyborgs" in item;
  const load = isTroop ? counted(item.cyborgs, "cyborg") : "A bomb";
  const moving = svg("g", { class: `${isTroop ? "troop" : "bomb"} ${side(item.owner)}` },
    svg("title", {}, `${load} from ${item.source}, at ${item.target} in ${item.lands - turn}`),
    isTroop ? troopShape(item, now.angle) : bombShape(item, turn));
  const start = `${then.x - now.x}px ${then.y - now.y}px`;
  if (animate) glide(moving, { translate: [start, "0 0"] }, MOTION);
  return svg("g", { transform: at(now) }, moving);
}

function explosion(map, target, animate) {
  const points = [...Array(28).keys()].map((index) => {
    const [r, angle] = [map.radius * (index % 2 ? 1.15 : 1.6), (index * Math.PI) / 14];
    return `${r * Math.cos(angle)},${r * Math.sin(angle)}`;
  });
  const burst = svg("polygon", { class: "explosion", points: points.join(" ") });
  if (animate) glide(burst, { scale: [0.5, 1] }, { duration: 250 });
  return svg("g", { transform: at(map.spots[target]) }, burst);
}

function drawMap(map, { position, before, animate }) {
  const { turn, factories, troops, bombs } = position;
  const { x: width, y: height } = map.size;
  const links = map.spots.flatMap((from, id) =>
    map.spots.slice(0, id).map((to) => line(from, to, "link")));
  const route = (item, look) =>
    line(locate(map, item, turn), locate(map, item, item.lands), `${look} ${side(item.owner)}`);
  const landed = (before?.bombs ?? []).filter((bomb) => bomb.lands === turn);
  const viewBox = `${-MARGIN} ${-MARGIN} ${width + 2 * MARGIN} ${height + 2 * MARGIN}`;
  return svg("svg", { viewBox, role: "img", "aria-label": "The map" },
    links,
    troops.map((troop) => route(troop, "route")),
    bombs.map((bomb) => route(bomb, "aim")),
    landed.map((bomb) => explosion(map, bomb.target, animate)),
    factories.map((state, id) => factory(map, state, id)),
    [...troops, ...bombs].map((item) => flyer(map, item, turn, animate)));
}

function drawScores({ scores, factories, bombs_left: bombs }, names) {
  const tally = (seat) => {
    const own = factories.filter(({ owner, disabled }) => owner === seat && !disabled);
    const production = own.reduce((sum, { production }) => sum + production, 0);
    return html("div", { class: `seat-${seat}` },
      html("b", {}, `${names[seat]}: ${scores[seat]}`),
      html("small", {}, `+${production} a turn · bombs left: ${bombs[seat]}`));
  };
  const share = (seat) => html("i", { class: `seat-${seat}`, style: `flex: ${scores[seat]}` });
  return [
    html("div", { class: "tallies" }, [0, 1].map(tally)),
    html("div", { class: "balance" }, [0, 1].map(share)),
  ];
}

export function mount(element, { layout, names }) {
  let last;
  function show(frame) {
    last = frame;
    const map = survey(layout, UPRIGHT.matches);
    refill(element, drawScores(frame.position, names), drawMap(map, frame));
  }
  UPRIGHT.addEventListener("change", () => show({ ...last, animate: false }));
  return show;
}
