// What can be clicked in each phase of Risk.
//
// A phase gives `{ hint, offers, path, controls }`: the words, the territories to click, those
// already chosen, and the buttons. `desk` has the `position`, the menu's `rows`, the person's
// `draft` and `settings`, `revise(draft)`, and `play(line, times)`.

import { button, html } from "./draw.js";
import { cardFace, cardName } from "./risk-cards.js";

const NONE = -1;
const primary = { class: "primary" };

const nameOf = (desk, territory) => desk.layout.territories[territory].name;
const actions = (desk) => desk.rows.filter(([first]) => first !== NONE);

function pass(desk, label) {
  return desk.rows.some(([first]) => first === NONE) && button(label, () => desk.play("pass"));
}

/** Buttons of which one is down. It stays so through the game. */
function setting(desk, key, options) {
  return html("span", { class: "switch" }, Object.entries(options).map(([label, value]) =>
    button(label, () => {
      desk.settings[key] = value;
      desk.revise(desk.draft);
    }, { "aria-pressed": String(desk.settings[key] === value) })));
}

function territories(desk, verb, times, repeats) {
  return desk.rows.map(([territory]) => ({
    territory,
    look: "source",
    label: `${verb} ${nameOf(desk, territory)}`,
    action: () => desk.play(`${territory}`, times),
    repeats,
  }));
}

function claim(desk) {
  return { hint: "Claim a territory.", offers: territories(desk, "Claim", 1, false) };
}

function place(desk) {
  const { free } = desk.position.seats[desk.position.mover];
  const times = Math.min(free, desk.settings.armies);
  return {
    hint: `Place ${free === 1 ? "your last army" : `${free} armies`}. Each click places:`,
    offers: territories(desk, "Reinforce", times, times < free),
    controls: setting(desk, "armies", { 1: 1, 5: 5, All: Infinity }),
  };
}

function trade(desk) {
  const sets = actions(desk).map((row) => row.slice(0, 3));
  const picked = desk.draft.cards ?? [];
  const fits = (cards) => sets.filter((set) => cards.every((card) => set.includes(card)));
  const cards = desk.position.seats[desk.position.mover].cards.map((card) => {
    const down = picked.includes(card);
    const next = down ? picked.filter((other) => other !== card) : [...picked, card];
    return button([cardFace(card, desk.layout), nameOf(desk, card)],
      () => desk.revise({ cards: next }), {
        class: "playing-card",
        "aria-label": cardName(card, desk.layout),
        "aria-pressed": String(down),
        disabled: !fits(next).length,
      });
  });
  return {
    hint: `Choose three cards to trade for ${desk.position.trade} armies.`,
    controls: [
      cards,
      button("Trade", () => desk.play(fits(picked)[0].join(" ")),
        { ...primary, disabled: picked.length < 3 }),
      pass(desk, "Keep the cards"),
    ],
  };
}

/** First a source and then a target. Another source may be clicked instead of a target. */
function crossings(desk, { from, to, reach }) {
  const onward = actions(desk).filter(([source]) => source === desk.draft.source);
  const sources = new Set(actions(desk).map(([source]) => source));
  onward.forEach(([, target]) => sources.delete(target));
  return {
    path: onward.length ? [desk.draft.source] : [],
    offers: [
      ...[...sources].map((source) => ({
        territory: source,
        look: onward.length ? "" : "source",
        label: `${from} ${nameOf(desk, source)}`,
        action: () => desk.revise(source === desk.draft.source ? {} : { source }),
      })),
      ...onward.map((row) => ({
        territory: row[1],
        look: "destination",
        label: `${to} ${nameOf(desk, row[1])}`,
        action: () => reach(row),
      })),
    ],
  };
}

function attack(desk) {
  const reach = ([source, target]) => desk.play(`${source} ${target}`, desk.settings.rolls);
  const marks = crossings(desk, { from: "Attack from", to: "Attack", reach });
  return {
    ...marks,
    hint: marks.path.length ? "Choose whom to attack." : "Choose where to attack from.",
    controls: [
      setting(desk, "rolls", { "One roll": 1, "To the end": Infinity }),
      pass(desk, "End the attack"),
    ],
  };
}

function amount(desk, [source, target, low, high], verb) {
  const slider = html("input",
    { type: "range", min: low, max: high, value: high, "aria-label": "Armies" });
  const send = button(`${verb} ${high}`,
    () => desk.play(`${source} ${target} ${slider.value}`), primary);
  slider.addEventListener("input", () => (send.textContent = `${verb} ${slider.value}`));
  return {
    hint: `How many armies go from ${nameOf(desk, source)} to ${nameOf(desk, target)}?`,
    path: [source, target],
    controls: [low < high && slider, send],
  };
}

function fortify(desk) {
  if (desk.draft.row) {
    const orders = amount(desk, desk.draft.row, "Move");
    const controls = [orders.controls, button("Cancel", () => desk.revise({}))];
    return { ...orders, hint: `${orders.hint} This ends your turn.`, controls };
  }
  const reach = (row) => desk.revise({ row });
  const marks = crossings(desk, { from: "Move from", to: "Move to", reach });
  const ask = marks.path.length ? "Choose where they go." : "Choose armies to move, if any.";
  const hint = `${ask} One move ends your turn.`;
  return { ...marks, hint, controls: pass(desk, "End the turn") };
}

export const ORDERS = {
  PreAssign: claim,
  PrePlace: place,
  TurnInCards: trade,
  Place: place,
  Attack: attack,
  Occupy: (desk) => amount(desk, desk.rows[0], "Occupy with"),
  Fortify: fortify,
};
