// Risk's cards, and each seat's forces.

import { counted, html, svg } from "./draw.js";

const PICTURES = {
  C: ["cannon", "M2 19l6-4M4 12l16-7 2 4-15 7zM12 13a4 4 0 1 0 .1 0zM12 13v8M8 17h8"],
  H: ["horse", "M6 21c0-4 3-6 5-9l-5 2-3-3 6-6 1-3 2 2c6 1 8 8 7 17zM10 8h.1"],
  S: ["soldier", "M9 8V2h5v6zM8 8h8M9 8c0 4 5 4 5 0M7 22v-7c0-4 9-4 9 0v7zM8 13l8 7M20 22V4"],
  W: ["wild", "M12 2l3 7 7 .5-5.5 5 2 7-6.5-4-6.5 4 2-7L2 9.5 9 9z"],
};

export const cardName = (card, { pictures, territories }) =>
  `${territories[card].name}, ${PICTURES[pictures[card]][0]}`;

export function cardFace(card, layout) {
  return html("span", { class: "risk-card", title: cardName(card, layout) },
    svg("svg", { viewBox: "0 0 24 24", role: "img", "aria-label": cardName(card, layout) },
      svg("path", { d: PICTURES[layout.pictures[card]][1] })));
}

export function forces(position, seat, layout, names) {
  const { free, income, cards } = position.seats[seat];
  const held = [...position.owners.keys()].filter((one) => position.owners[one] === seat);
  const armies = held.reduce((total, one) => total + position.armies[one], 0);
  const continents = [...layout.continents.entries()]
    .filter(([, { members }]) => members.every((one) => held.includes(one)));
  const figures = [`${held.length} held`, counted(armies, "army", "armies"),
    free ? `${free} to place` : `+${income} a turn`];
  return html("div", { class: `forces seat-${seat} ${seat === position.mover ? "acting" : ""}` },
    html("strong", {}, names[seat]),
    html("span", { class: "muted" }, held.length || free ? figures.join(" · ") : "eliminated"),
    html("div", { class: "holdings" },
      cards.map((card) => cardFace(card, layout)),
      continents.map(([index, { name }]) =>
        html("span", { class: `badge continent-${index}` }, name))));
}
