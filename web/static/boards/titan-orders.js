// What can be clicked in Titan's decisions outside a battle's maneuvers and strikes.
//
// A decision gives its `hint` and `controls`, and for the masterboard the `legions` and `hexes`
// that can be clicked and the chosen `legion`. With an `approach`, a battleland is shown instead.
// `desk` has the `position`, the legal `answers(verb)` with their `words`, their `warnings`, the
// person's `draft`, `revise(draft)` and `play(line)`.

import { button, html } from "./draw.js";
import { chit, legionName, placeName } from "./titan-art.js";
import { SIDES } from "./titan-panels.js";

const legionOf = (desk, id) => desk.position.legions.find((legion) => legion.id === id);
const sorted = (kinds) => String(kinds.toSorted());
const about = (answers, legion) => answers.filter(({ words }) => words[0] === legion);

/** The button of an answer without further words, if it is legal. */
export function plain(desk, verb, label, look) {
  return desk.answers(verb).length > 0 && button(label, () => desk.play(verb), { class: look });
}

/** A button for an answer that cannot be undone, and so takes a second click. */
export function grave(desk, verb, label) {
  if (verb in desk.warnings) return plain(desk, verb, label, "grave"); // the page asks
  if (desk.draft.sure === verb) return plain(desk, verb, `Really ${label.toLowerCase()}`, "grave");
  const ask = () => desk.revise({ legion: desk.draft.legion, sure: verb });
  return desk.answers(verb).length > 0 && button(label, ask);
}

function legionsOf(desk, answers) {
  return new Map(answers.map(({ words: [legion] }) =>
    [legion, () => desk.revise(legion === desk.draft.legion ? {} : { legion })]));
}

/** A legion's pieces as switches, and the answer whose last word names those that are down. */
function picker(desk, legion, answers) {
  const picked = desk.draft.picked ?? [];
  const switches = legion.pieces.map((kind, index) => {
    const down = picked.includes(index);
    const next = down ? picked.filter((other) => other !== index) : [...picked, index];
    return button(chit(kind, desk.layout.kinds), () => desk.revise({ ...desk.draft, picked: next }),
      { class: "pick", "aria-pressed": String(down) });
  });
  const kinds = sorted(picked.map((index) => legion.pieces[index]));
  return {
    switches: html("span", { class: `chits seat-${legion.seat}` }, switches),
    answer: answers.find(({ words }) => sorted(words.at(-1).split(",")) === kinds),
  };
}

function confirm(desk, label, answer) {
  return button(label, () => desk.play(answer.line), { class: "primary", disabled: !answer });
}

function split(desk) {
  const splits = desk.answers("split");
  const opening = desk.answers("done").length === 0;
  const legion = opening ? splits[0].words[0] : desk.draft.legion;
  const done = plain(desk, "done", "Roll the die", legion ? null : "primary");
  const legions = legionsOf(desk, splits);
  if (!legion) {
    const hint = splits.length ? "Choose a legion to split, if any." : "No legion can split.";
    return { hint, legions, controls: done };
  }
  const { switches, answer } = picker(desk, legionOf(desk, legion), about(splits, legion));
  const hint = opening
    ? "Your first split must separate the Titan from the Angel. " +
      "Choose one of the two, and three creatures, for your second legion."
    : `Choose the pieces that leave ${legionName(legion)}. Each part needs two or more. ` +
      "The parts must separate in this turn's move, or they merge again.";
  return { hint, legion, legions, controls: [switches, confirm(desk, "Split", answer), done] };
}

const defenderIn = ({ position }, label) =>
  position.legions.find(({ hex, seat }) => hex === label && seat !== position.mover);

/** The ways into one hex that differ. The side of entry matters only to an attack. */
function ways(desk, answers) {
  const attack = defenderIn(desk, answers[0].words[1]);
  const key = ({ words: [, , side, lord] }) => String([attack && side, lord]);
  return [...new Map(answers.map((answer) => [key(answer), answer])).values()];
}

/** An attacker chooses its side on the battleland, and then how it gets there. */
function wayIn(desk, answers) {
  const { legion, hex, side } = desk.draft;
  const place = placeName(hex, desk.layout.hexes);
  const cancel = button("Cancel", () => desk.revise({}));
  const bySide = Map.groupBy(answers, ({ words }) => words[2]);
  const sides = [...bySide].map(([side, own]) => ({
    fields: desk.layout.entries[side],
    label: `Enter by ${desk.layout.entries[side].join(" ")}`,
    action: () => (own.length > 1 ? desk.revise({ legion, hex, side }) : desk.play(own[0].line)),
  }));
  const pieces = legionOf(desk, legion).pieces.map((kind) => ({ kind }));
  const approach = defenderIn(desk, hex) &&
    { terrain: desk.layout.hexes[hex].terrain, seat: desk.seat, pieces, sides };
  if (approach && !side) {
    const hint = `Choose your side of ${place}. The defender enters from the far side.`;
    const buttons = sides.map(({ label, action }) => button(label, action));
    return { hint, approach, controls: [buttons, cancel] };
  }
  const buttons = ways(desk, side ? bySide.get(side) : answers).map(({ line, words }) =>
    button(words[3] ? `Teleport, showing the ${words[3]}` : "March", () => desk.play(line)));
  return { hint: `Choose the way into ${place}.`, approach, controls: [buttons, cancel] };
}

/** Why the moves cannot be ended yet. */
function duty({ position: { legions, mover } }, moves) {
  const own = legions.filter(({ seat }) => seat === mover);
  const parts = [...Map.groupBy(own, ({ hex }) => hex).values()].find((crowd) =>
    crowd.length > 1 && crowd.some(({ id }) => about(moves, id).length));
  if (!parts) return "At least one legion must move.";
  const names = parts.map(({ id }) => legionName(id)).join(" and ");
  return `The parts of a split must separate: ${names} still share a hex.`;
}

function move(desk) {
  const { legion, hex } = desk.draft;
  const moves = [...desk.answers("move"), ...desk.answers("teleport")];
  const reach = Map.groupBy(about(moves, legion), ({ words }) => words[1]);
  const hexes = new Map([...reach].map(([label, answers]) => [label, {
    label: `Move to ${placeName(label, desk.layout.hexes)}`,
    look: label === hex ? "chosen" : answers[0].verb,
    recruit: !desk.position.legions.some((one) => one.hex === label) && answers[0].recruit,
    action: () => (ways(desk, answers).length > 1
      ? desk.revise({ legion, hex: label })
      : desk.play(answers[0].line)),
  }]));
  // A 6 can lead back to the legion's own hex. There, a click is meant for the legion.
  const home = legion && legionOf(desk, legion).hex;
  const circle = hexes.get(home);
  hexes.delete(home);
  const marks = { legion, hexes, legions: legionsOf(desk, moves) };
  if (hex) return { legion, hexes, ...wayIn(desk, reach.get(hex)) };
  if (legion) {
    const { pieces, seat } = legionOf(desk, legion);
    const chits = html("span", { class: `chits seat-${seat}` },
      pieces.map((kind) => chit(kind, desk.layout.kinds)));
    const hint = `Choose where ${legionName(legion)} goes.`;
    const back = circle &&
      button(`Circle back to ${placeName(home, desk.layout.hexes)}`, circle.action);
    return { ...marks, hint, controls: [chits, back, button("Cancel", () => desk.revise({}))] };
  }
  const next = moves.length ? "Choose a legion to move." : "No legion is left to move.";
  const owed = desk.answers("done").length ? "" : ` ${duty(desk, moves)}`;
  return {
    ...marks,
    hint: `You rolled a ${desk.position.roll}. ${next}${owed}`,
    controls: [plain(desk, "mulligan", "Mulligan"), plain(desk, "done", "End moves", "primary")],
  };
}

function engage(desk) {
  const answers = desk.answers("engage");
  return {
    hint: "Choose the next engagement.",
    legions: new Map(answers.map(({ line, words }) => [words[0], () => desk.play(line)])),
    controls: answers.map(({ line, words }) => button(
      `Engage in ${placeName(legionOf(desk, words[0]).hex, desk.layout.hexes)}`,
      () => desk.play(line))),
  };
}

function flee(desk) {
  return {
    hint: "You are attacked. A legion that flees is lost, but gives only half its points.",
    controls: [plain(desk, "done", "Stand", "primary"), grave(desk, "flee", "Flee")],
  };
}

function terms(desk) {
  const { winner } = desk.draft;
  const offers = about(desk.answers("offer"), winner);
  const winners = [...SIDES, "nobody"].map((side) =>
    button(side === "nobody" ? "Both die" : `The ${side} wins`,
      () => desk.revise({ winner: side }), { "aria-pressed": String(side === winner) }));
  const legion = legionOf(desk, desk.position.engagement.legions[SIDES.indexOf(winner)]);
  const { switches, answer } = legion ? picker(desk, legion, offers) : { answer: offers[0] };
  return {
    hint: "Choose who wins, and the pieces that it keeps.",
    controls: [winners, switches, confirm(desk, "Offer", answer),
      button("Cancel", () => desk.revise({}))],
  };
}

function parley(desk) {
  if (desk.draft.winner) return terms(desk);
  const { offer } = desk.position.engagement;
  const outcome = offer?.kept.length
    ? `the ${offer.winner} wins and keeps ${offer.kept.join(", ")}`
    : "both legions die";
  const own = SIDES[desk.position.engagement.seats.indexOf(desk.seat)];
  const fatal = "accept" in desk.warnings;
  return {
    hint: offer ? `The offer is that ${outcome}.${fatal ? " Your Titan would die." : ""}`
      : "Fight, or settle it without a battle.",
    controls: [
      plain(desk, "done", "Fight", "primary"),
      plain(desk, "accept", "Accept", fatal && "grave"),
      desk.answers("offer").length > 0 && button("Offer terms", () => desk.revise({ winner: own })),
      grave(desk, "concede", "Concede"),
    ],
  };
}

/** A button for each piece that can be recruited, summoned or acquired. */
function newcomers(desk, recruits) {
  const offer = ({ line }, kind, words) =>
    button([chit(kind, desk.layout.kinds), words], () => desk.play(line),
      { class: `newcomer seat-${desk.seat}`, "aria-label": `${kind}: ${words}` });
  return [
    desk.answers("acquire").map((one) => offer(one, one.words[0], "acquire")),
    desk.answers("summon").map((one) =>
      offer(one, one.words[1], `summon from ${legionName(one.words[0])}`)),
    recruits.toReversed().map((one) => // the strongest first
      offer(one, one.words[1], one.shown ? `show ${one.shown} × ${one.words[2]}` : "recruit")),
  ];
}

function muster(desk) {
  const recruits = desk.answers("recruit");
  const legion = desk.draft.legion ?? recruits[0]?.words[0];
  if (!legion) {
    const done = plain(desk, "done", "End the turn", "primary");
    return { hint: "No legion is left to recruit.", controls: done };
  }
  const legions = legionsOf(desk, recruits);
  const place = placeName(legionOf(desk, legion).hex, desk.layout.hexes);
  const waiting = [...legions.keys()].map(legionName).join(" and ");
  return {
    hint: desk.draft.sure ? `You would recruit nothing for ${waiting}.`
      : `Recruit for ${legionName(legion)} in ${place}.`,
    legion,
    legions,
    controls: [newcomers(desk, about(recruits, legion)), grave(desk, "done", "End the turn")],
  };
}

const call = (hint) => (desk) => {
  const buttons = newcomers(desk, desk.answers("recruit")).flat();
  return {
    hint: buttons.length ? hint : "No piece can join this legion.",
    controls: [buttons, plain(desk, "done", "Go on"), grave(desk, "concede", "Concede")],
  };
};

export const ORDERS = {
  split,
  move,
  engage,
  flee,
  parley,
  muster,
  spoils: call("You have won. Take your spoils."),
  reinforce: call("You may recruit a reinforcement."),
  summon: call("You may summon an angel."),
};
