// What stands around Titan's maps: the seats, the die, the legions' contents and the tables.

import { counted, html, svg } from "./draw.js";
import { chit, legionName, placeName } from "./titan-art.js";
import { legend } from "./titan-battleland.js";
import { marker } from "./titan-masterboard.js";

// The pips of each face, on a grid of three by three.
const PIPS = [[], [4], [2, 6], [2, 4, 6], [0, 2, 6, 8], [0, 2, 4, 6, 8], [0, 2, 3, 5, 6, 8]];
const HAZARDS = {
  bramble: "slows non-natives and lowers their skill. They find a native in it harder to hit.",
  drift: "slows non-natives, and deals each of them a hit after every maneuver.",
  bog: "holds only natives.",
  sand: "slows non-natives that walk.",
  volcano: "holds only natives, which gain two dice there.",
  tree: "holds nobody, and blocks rangestrikes.",
  tower: "is where the defender begins.",
  slope: "slows non-natives going up, and lowers their skill. Natives gain a die striking down.",
  dune: "costs non-natives a die striking up. Natives gain two dice striking down.",
  wall: "slows those who walk up. Skill is one more striking down, and one less striking up.",
  cliff: "stops those who walk, and parts the pieces on its two sides.",
};
export const SIDES = ["defender", "attacker"];

export function die({ roll, mover }) {
  const look = { class: `die seat-${mover}`, viewBox: "-20 -20 40 40" };
  return roll > 0 && svg("svg", { ...look, role: "img", "aria-label": `Roll: ${roll}` },
    svg("rect", { x: -19, y: -19, width: 38, height: 38, rx: 8 }),
    PIPS[roll].map((pip) =>
      svg("circle", { cx: 10 * (pip % 3) - 10, cy: 10 * Math.floor(pip / 3) - 10, r: 3.6 })));
}

function legionRow(legion, { hexes, kinds }) {
  return html("div", { class: "legion-row", title: legionName(legion.id) },
    svg("svg", { class: "badge-marker", viewBox: "-19 -19 38 38" }, marker(legion)),
    html("span", { class: "muted whereabouts" }, placeName(legion.hex, hexes)),
    html("span", { class: "chits" }, legion.pieces.map((kind) => chit(kind, kinds))));
}

export function army(position, seat, layout, names) {
  const { points, markers, fallen } = position.seats[seat];
  const legions = position.legions.filter((legion) => legion.seat === seat);
  const pieces = legions.reduce((total, { height }) => total + height, 0);
  const figures = fallen ? "eliminated"
    : `${legions.length}/${markers} legions · ${counted(pieces, "piece")}`;
  return html("div", { class: `forces seat-${seat} ${seat === position.mover ? "acting" : ""}` },
    html("div", {}, html("strong", {}, names[seat]), " ",
      html("span", { class: "muted" }, `${points} points · ${figures}`)),
    legions.filter((legion) => legion.pieces).map((legion) => legionRow(legion, layout)));
}

/** The two legions of an engagement face to face, as far as the viewer may see them. */
export function faceOff({ engagement, legions }, { kinds }, names) {
  return engagement.legions.map((id, side) => {
    const [legion, seat] = [legions.find((one) => one.id === id), engagement.seats[side]];
    return legion && html("div", { class: `seat-${seat}` },
      html("div", {}, html("strong", {}, names[seat]), side ? " attacks" : " defends"),
      html("span", { class: "chits" },
        legion.pieces?.map((kind) => chit(kind, kinds)) ?? counted(legion.height, "hidden piece")));
  });
}

export function battleClock({ battle }) {
  const clock = `${battle.terrain}, turn ${battle.turn} of 7, the ${SIDES[battle.half]}'s half`;
  const late = battle.turn === 7 &&
    html("span", {}, "An attacker that has not won after this turn is destroyed: a time loss.");
  return [html("b", {}, clock), late];
}

/** What each hazard of a land does, and which of these pieces are native to it. */
export function hazardNotes({ terrain, pieces }, { lands, kinds }) {
  const present = [...new Set(pieces.map(({ kind }) => kind))];
  return [...legend(lands[terrain])].map(([name, picture]) => {
    const natives = present.filter((kind) => kinds[kind].traits.includes(name));
    return html("div", { class: `hazard terrain-${terrain}` }, picture,
      html("span", {}, html("b", {}, name), ` ${HAZARDS[name]} `,
        natives.length > 0 && html("span", { class: "muted" }, `Native: ${natives.join(", ")}.`)));
  });
}

/** Who earns whom in each terrain, with the number left in stock. */
export function recruiting({ stock }, { chains, kinds }) {
  const left = (kind) => `${kind} (${stock[Object.keys(kinds).indexOf(kind)]})`;
  const step = (word) => (word in kinds ? left(word) : ` × ${word} → `);
  const rows = {
    ...Object.fromEntries(Object.entries(chains).map(([name, chain]) => [name, chain.map(step)])),
    Tower: `${["Ogre", "Centaur", "Gargoyle"].map(left).join(", ")}; ` +
      `any creature × 3 → ${left("Guardian")}; Titan → ${left("Warlock")}`,
    Points: `each 100 → ${left("Angel")}; each 500 → ${left("Archangel")}`,
  };
  return Object.entries(rows).map(([name, chain]) =>
    html("tr", {}, html("th", {}, name), html("td", {}, chain)));
}
