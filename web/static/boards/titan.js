// Titan: the masterboard or the battle, the orders of whoever is to decide, and each seat's army.

import { caption, lens } from "./campaign.js";
import { button, html, refill } from "./draw.js";
import { legionName, placeName } from "./titan-art.js";
import { battleland } from "./titan-battleland.js";
import { masterboard } from "./titan-masterboard.js";
import { ORDERS } from "./titan-orders.js";
import { army, battleClock, die, faceOff, hazardNotes, recruiting } from "./titan-panels.js";
import { TACTICS } from "./titan-tactics.js";

const DECISIONS = { ...ORDERS, ...TACTICS };
const GATES = "A legion must start through a square gate, if its hex has one, and otherwise may " +
  "start through an arch or an arrow. From then on it follows the arrows.";

function parse(choice) {
  const [verb, ...words] = choice.line.split(" ");
  return { ...choice, verb, words };
}

/** On a phone a legion's marker is smaller than a finger, so each has a button as well. */
function legionButtons({ legions, legion }, position, { hexes }) {
  const others = position.legions.filter(({ id }) => legions?.has(id) && id !== legion);
  return position.phase !== "engage" && others.map(({ id, hex }) =>
    button(`${legionName(id)} in ${placeName(hex, hexes)}`, legions.get(id), { class: "legion" }));
}

export function mount(element, { panel, below, layout, names, play }) {
  const [world, field] = [masterboard(layout, names), battleland(layout)];
  const { frame: sheet, toggle } = lens(world.element, field.element);
  const [news, tools, notes, hazards, orders, armies] =
    ["news", "tools", "notes", "hazards", "orders", "armies"].map((name) =>
      html("div", { class: name }));
  const chains = html("tbody");
  element.append(html("div", { class: "masthead" }, news, tools, toggle), sheet);
  panel.append(orders, notes);
  below.append(hazards, armies,
    html("details", {}, html("summary", {}, "Gates, recruits and the stock"),
      html("p", {}, GATES), html("table", {}, chains)));

  function decide(frame, draft) {
    const answers = frame.choices.map(parse);
    return DECISIONS[frame.position.phase]({
      layout, draft, play, position: frame.position, seat: frame.seat,
      warnings: frame.warnings ?? {},
      answers: (verb) => answers.filter((answer) => answer.verb === verb),
      revise: (next) => draw({ ...frame, animate: false }, next),
    });
  }

  /** `draft` is what has been clicked so far. `away` shows the masterboard during a battle. */
  function draw(frame, draft) {
    const { position } = frame;
    const decision = frame.choices ? decide(frame, draft) : {};
    const fighting = position.battle !== null && !draft.away;
    const land = decision.approach ?? (fighting ? position.battle : null);
    world.element.toggleAttribute("hidden", Boolean(land));
    field.element.toggleAttribute("hidden", !land);
    if (decision.approach) field.drawApproach(decision.approach);
    else (fighting ? field : world).draw(frame, decision);
    refill(hazards, land && hazardNotes(land, layout));
    const turn = () => draw({ ...frame, animate: false }, { away: fighting });
    refill(tools, position.battle ? button(fighting ? "Map" : "Battle", turn) : die(position));
    refill(orders,
      decision.hint && html("span", { class: "ask" }, decision.hint),
      decision.controls, legionButtons(decision, position, layout));
  }

  return function show(frame) {
    const { position } = frame;
    draw(frame, {});
    refill(news, caption(frame, names));
    if (position.battle) refill(notes, battleClock(position));
    else refill(notes, position.engagement && faceOff(position, layout, names));
    refill(armies, position.seats.map((_, seat) => army(position, seat, layout, names)));
    refill(chains, recruiting(position, layout));
  };
}
