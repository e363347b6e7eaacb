// What can be clicked on a battleland. These decisions are like those of titan-orders.js, but give
// the `pieces` and `fields` that can be clicked, and the chosen `piece`.

import { button, counted } from "./draw.js";
import { grave, plain } from "./titan-orders.js";

const pieceOf = (desk, id) => desk.position.battle.pieces.find((piece) => piece.id === id);
const odds = ({ dice, number }) => `${counted(dice, "die", "dice")}, ${number}+`;

function nameOf(desk, id) {
  const { kind, field } = pieceOf(desk, id);
  return field ? `${kind} in ${field}` : `${kind} off the map`;
}

/** The pieces that can act, the chosen one, and its answers. */
function actors(desk, answers) {
  const able = [...new Set(answers.map(({ words }) => words[0]))];
  const piece = able.length === 1 ? able[0] : desk.draft.piece;
  const pieces = new Map(able.map((id) => [id, {
    label: `Choose ${nameOf(desk, id)}`,
    look: "ready",
    action: () => desk.revise(id === piece ? {} : { piece: id }),
  }]));
  return { piece, pieces, own: answers.filter(({ words }) => words[0] === piece) };
}

function maneuver(desk) {
  const { piece, pieces, own } = actors(desk, desk.answers("step"));
  const { battle } = desk.position;
  const outside = battle.pieces.some((one) => one.side === battle.half && !one.field);
  const fate = battle.turn === 1 ? "is slain" : "leaves";
  const hint = piece ? `Choose a hex for the ${pieceOf(desk, piece).kind}.`
    : pieces.size ? "Choose a piece to move." : "No piece is left to move.";
  return {
    piece,
    pieces,
    fields: new Map(own.map(({ line, words }) => [words[1], () => desk.play(line)])),
    hint: outside ? `${hint} A piece that stays off the map ${fate}.` : hint,
    controls: [
      outside ? grave(desk, "done", "End the maneuver")
        : plain(desk, "done", "End the maneuver", "primary"),
      grave(desk, "concede", "Concede"),
    ],
  };
}

function penalties(desk, blows) {
  const label = (blow) => {
    const carries = blow.carries.map((id) => nameOf(desk, id)).join(" or ");
    return `${odds(blow)}, ${carries ? `may carry to ${carries}` : "no carry"}`;
  };
  return {
    hint: "Strike in full, or take a penalty so that spare hits can carry.",
    controls: [
      blows.map((blow) => button(label(blow), () => desk.play(blow.line))),
      button("Cancel", () => desk.revise({})),
    ],
  };
}

function strike(desk) {
  const answers = [...desk.answers("strike"), ...desk.answers("penalty")];
  const { piece, pieces, own } = actors(desk, answers);
  const blows = Map.groupBy(own, ({ words }) => words[1]);
  for (const [target, [normal, ...weaker]] of blows) {
    pieces.set(target, {
      label: `Strike ${nameOf(desk, target)}`,
      look: "prey",
      note: odds(normal),
      action: () => (weaker.length ? desk.revise({ piece, target }) : desk.play(normal.line)),
    });
  }
  if (desk.draft.target) return { piece, pieces, ...penalties(desk, blows.get(desk.draft.target)) };
  return {
    piece,
    pieces,
    hint: piece ? "Choose its target." : "Choose a piece to strike with.",
    controls: [plain(desk, "done", "Hold fire"), grave(desk, "concede", "Concede")],
  };
}

function carry(desk) {
  const hits = desk.position.battle.carry;
  return {
    pieces: new Map(desk.answers("carry").map(({ line, words: [id] }) => [id, {
      label: `Carry to ${nameOf(desk, id)}`,
      look: "prey",
      action: () => desk.play(line),
    }])),
    hint: `Choose who takes ${hits === 1 ? "the spare hit" : `the ${hits} spare hits`}.`,
    controls: plain(desk, "done", "Do not carry"),
  };
}

export const TACTICS = { maneuver, strike, strike_back: strike, carry };
