// Obelisk in Space: one planet for each seat. Click an action, or a rival to attack.

import { button, clickable, glide, html, refill, svg } from "./draw.js";

const RADIUS = 58; // of a planet
const REACH = 104; // of a planet with all that stands on it
const NARROW = matchMedia("(max-width: 600px)");
const NAME_LETTERS = 15;

const HOLDINGS = {
  soldiers: "M0 -8a3.4 3.4 0 1 1 -.1 0zM-6 8v-3a6 5 0 0 1 12 0v3z",
  barracks: "M-8 8v-9l8 -7l8 7v9h-5.5v-7h-5v7z",
  walls: "M-8 8v-15h4v4h2v-4h4v4h2v-4h4v15z",
};
const ACTIONS = {
  Obelisk: () => "obelisks +1, unless sacked",
  Barracks: () => "barracks +1",
  Recruit: ({ barracks }) => `soldiers +${barracks}, none on guard`,
  Wall: () => "walls +1",
  Defend: () => "walls ×2 for two turns",
  Skip: () => "soldiers +1",
};

const at = ({ x, y }) => `translate(${x} ${y})`;
const targetOf = (action) => (action.startsWith("Attack:") ? Number(action.slice(7)) : null);
const shorten = (name) =>
  ([...name].length > NAME_LETTERS ? `${[...name].slice(0, NAME_LETTERS - 1).join("")}…` : name);

/** Up to six planets stand in a ring. More, or on a narrow screen, in rows. */
function arrange(seats, narrow) {
  const all = [...Array(seats).keys()];
  if (narrow || seats > 6) {
    const columns = narrow ? 2 : Math.min(Math.ceil(seats / 2), 4);
    const spots = all.map((seat) =>
      ({ x: 125 + 250 * (seat % columns), y: 130 + 290 * Math.floor(seat / columns) }));
    return { spots, width: 250 * columns, height: 290 * Math.ceil(seats / columns) };
  }
  const [across, down] = seats === 2 ? [250, 20] : [340, seats > 4 ? 185 : 135];
  const spots = all.map((seat) => {
    const angle = Math.PI * ((seats % 2 ? 1.5 : 1) + (2 * seat) / seats);
    return { x: 480 + across * Math.cos(angle), y: 135 + down * (1 + Math.sin(angle)) };
  });
  return { spots, width: 960, height: Math.max(...spots.map(({ y }) => y)) + 160 };
}

function sky({ width, height }) {
  const scatter = (index, stride) => (index * index * stride) % 1;
  const stars = Array.from({ length: Math.round((width * height) / 3500) }, (_, index) =>
    svg("circle", {
      class: "star", cx: width * scatter(index, 0.754878), cy: height * scatter(index, 0.56984),
      r: 0.5 + scatter(index, 0.414214),
    }));
  const shade = svg("radialGradient", { id: "planet-shade", cx: 0.3, cy: 0.25, r: 0.9 },
    svg("stop", { offset: 0, "stop-color": "#fff5" }),
    svg("stop", { offset: 0.45, "stop-color": "#0001" }),
    svg("stop", { offset: 1, "stop-color": "#000b" }));
  return [svg("defs", {}, shade), stars];
}

/** A crown of places for obelisks, filled from the left. */
function obelisks(count, goal, earlier) {
  return Array.from({ length: goal }, (_, index) => {
    const spire = svg("path", {
      class: index < count ? "obelisk" : "obelisk unbuilt",
      d: `M-6 ${2 - RADIUS}l2 -32l4 -8l4 8l2 32z`,
    });
    if (index >= earlier && index < count) glide(spire, { scale: [0.5, 1] }, { duration: 500 });
    return svg("g", { transform: `rotate(${17 * (index - (goal - 1) / 2)})` }, spire);
  });
}

function holdings(state) {
  return Object.entries(HOLDINGS).map(([name, shape], index) => {
    const change = state[name] - state.before[name];
    const signed = change > 0 ? `+${change}` : `−${-change}`;
    return svg("g", { class: "holding", transform: at({ x: 66 * index - 82, y: RADIUS + 52 }) },
      svg("title", {}, `${state[name]} ${name}`),
      svg("path", { d: shape }),
      svg("text", { x: 13 }, state[name]),
      change !== 0 && svg("text", { class: change > 0 ? "gain" : "loss", x: 8, y: 22 }, signed));
  });
}

function planet(seat, name, goal, { position, animate }) {
  const state = position[seat];
  const sacked = state.defeats > state.before.defeats;
  const deed = state.obelisks === 0 ? "out" : state.action.replace(":", " ").replace("None", "");
  const player = shorten(name.replace(` (seat ${seat})`, ""));
  return svg("g", { class: `planet seat-${seat} ${state.obelisks ? "" : "fallen"}` },
    state.defense > 0 && svg("circle", { class: "shield", r: RADIUS + 9 }),
    obelisks(state.obelisks, goal, animate ? state.before.obelisks : goal),
    svg("circle", { class: sacked ? "globe sacked" : "globe", r: RADIUS }),
    svg("circle", { fill: "url(#planet-shade)", r: RADIUS }),
    svg("text", { class: "count", y: deed ? -10 : 0 }, state.obelisks),
    svg("text", { class: "deed", y: 24 }, deed),
    svg("text", { class: "name", y: RADIUS + 24 }, `${seat} · ${player}`),
    holdings(state));
}

/** An arrow that bends to its left, so that two planets can attack each other. */
function attack(seat, spots, { position, animate }) {
  const [from, to] = [spots[seat], spots[targetOf(position[seat].action)]];
  const heading = Math.atan2(to.y - from.y, to.x - from.x);
  const gap = Math.hypot(to.x - from.x, to.y - from.y);
  const clearance = Math.min(REACH, 0.36 * gap);
  const length = gap - 2 * clearance;
  const repelled = position[seat].victories === position[seat].before.victories;
  const bend = Math.min(0.2 * length, 50);
  const landing = (Math.atan2(bend, length / 2) * 180) / Math.PI;
  const arrow = svg("g", { class: `attack seat-${seat} ${repelled ? "repelled" : ""}` },
    svg("path", { class: "trail", d: `M${clearance} -14q${length / 2} ${-bend} ${length} 0` }),
    svg("path", {
      d: "M8 0l-20 -10l4 10l-4 10z",
      transform: `translate(${gap - clearance} -14) rotate(${landing})`,
    }));
  if (animate) glide(arrow, { opacity: [0, 1], scale: [0.6, 1] }, { duration: 400 });
  return svg("g", { transform: `${at(from)} rotate(${(heading * 180) / Math.PI})` }, arrow);
}

function sights(seat, name, play) {
  const ring = svg("g", { class: "sights" },
    svg("circle", { r: RADIUS + 5 }),
    svg("rect", { x: 48, y: 22, width: 72, height: 28, rx: 14 }),
    svg("text", { x: 84, y: 36 }, "Attack"));
  return clickable(ring, `Attack planet ${seat}, ${name}`, () => play(`Attack:${seat}`));
}

function actionButtons({ position, seat, choices }, play) {
  return Object.entries(ACTIONS).map(([action, effect]) =>
    button([html("b", {}, action), html("small", {}, effect(position[seat]))],
      () => play(action), { disabled: !choices.includes(action) }));
}

function legend() {
  return html("p", { class: "legend" }, Object.entries(HOLDINGS).map(([name, d]) =>
    html("span", {}, svg("svg", { viewBox: "-9 -9 18 18" }, svg("path", { d })), name)),
  html("span", {}, "Ten obelisks win."));
}

export function mount(element, { panel, layout, names, play }) {
  let last;
  function show(frame) {
    last = frame;
    const space = arrange(names.length, NARROW.matches);
    const planets = names.map((name, seat) =>
      svg("g", { transform: at(space.spots[seat]) },
        planet(seat, name, layout.goal, frame),
        frame.choices?.includes(`Attack:${seat}`) && sights(seat, name, play)));
    const attacks = frame.position.map(({ action }, seat) =>
      targetOf(action) !== null && attack(seat, space.spots, frame));
    const viewBox = `0 0 ${space.width} ${space.height}`;
    refill(element,
      svg("svg", { viewBox, role: "group", "aria-label": "The planets" },
        sky(space), attacks, planets),
      legend());
    refill(panel, frame.choices && [
      html("b", {}, "Choose an action, or a planet to attack."),
      html("div", { class: "orders" }, actionButtons(frame, play)),
    ]);
  }
  NARROW.addEventListener("change", () => show({ ...last, animate: false }));
  return show;
}
