// Risk: the world, the last action, the orders of whoever is to act, and each seat's forces.

import { caption, lens } from "./campaign.js";
import { html, refill } from "./draw.js";
import { forces } from "./risk-cards.js";
import { worldMap } from "./risk-map.js";
import { ORDERS } from "./risk-orders.js";

/** The territories of the last action. The numbers of a trade are cards. */
function lastAction({ before, moves }) {
  const move = moves.at(-1);
  const mapped = move?.line && move.line !== "pass" && before && before.phase !== "TurnInCards";
  return { seat: move?.seat, path: mapped ? move.line.split(" ").slice(0, 2).map(Number) : [] };
}

export function mount(element, { panel, below, layout, names, play }) {
  const map = worldMap(layout, names);
  const { frame: sheet, toggle } = lens(map.element);
  const [news, orders, seats] = ["news", "orders", "seats-grid"].map((name) =>
    html("div", { class: name }));
  element.append(html("div", { class: "masthead" }, news, toggle), sheet);
  panel.append(orders);
  below.append(seats);

  const settings = { armies: 1, rolls: 1 };
  // The rules take one army or one roll at a time. By seat: the orders that are still to be sent.
  const plans = new Map();
  let answered = false; // whether the choices on screen are spent
  let draft = {};

  /** Armies that are placed faster than the server answers wait their turn. */
  function order({ seat, position: { phase, actions } }, line, times = 1) {
    if (!answered) plans.set(seat, { orders: [], phase });
    else if (!phase.endsWith("Place")) return plans.delete(seat); // a click stops the dice
    plans.get(seat)?.orders.push({ line, left: times });
    if (!answered) send(plans.get(seat), actions);
  }

  function send(plan, actions) {
    const [first] = plan.orders;
    if (--first.left === 0) plan.orders.shift();
    [plan.after, answered] = [actions, true];
    play(first.line);
  }

  function follow({ seat, position: { phase, actions }, choices }) {
    const plan = plans.get(seat);
    const line = plan?.phase === phase && actions > plan.after && plan.orders[0]?.line;
    answered = choices.some((row) => row.filter((n) => n >= 0).join(" ") === line);
    if (answered) setTimeout(() => send(plan, actions)); // once the page has done with this frame
    else plans.delete(seat);
  }

  function offer(frame) {
    const { hint, offers = [], path = [], controls } = ORDERS[frame.position.phase]({
      layout, settings, draft, position: frame.position, rows: frame.choices,
      play: (line, times) => order(frame, line, times),
      revise(next) {
        draft = next;
        offer(frame);
      },
    });
    map.drawMarks({ path, seat: frame.seat }, offers);
    refill(orders, html("span", { class: "ask" }, hint), controls);
  }

  return function show(frame) {
    const { position } = frame;
    // An attacker keeps its source from roll to roll.
    if (position.phase !== "Attack" || frame.before?.phase !== "Attack") draft = {};
    map.drawPosition(frame);
    map.drawMarks(lastAction(frame), []);
    refill(news, caption(frame, names));
    refill(seats, position.seats.map((_, seat) => forces(position, seat, layout, names)));
    refill(orders);
    if (!frame.choices) return;
    offer(frame);
    follow(frame);
  };
}
