// What the lobby, replays and tables share: the board, and the lists of players and of moves.

import { prose } from "../dom.js";
import { html, refill } from "./draw.js";
import { keepFocus } from "./focus.js";
import { guardPresses } from "./presses.js";

/** The page's `<main>`, made safe for double clicks and for the keyboard. */
export function openStage() {
  const main = document.querySelector("main");
  guardPresses();
  keepFocus(main);
  return main;
}

export const titleOf = (game) =>
  game.includes(":") ? game : game[0].toUpperCase() + game.slice(1);

export const inWords = (ending) => ending.replaceAll("_", " ");

export const pause = (seconds) => new Promise((wake) => setTimeout(wake, 1000 * seconds));

/** The three places in which a game's drawing module draws. web/boards/__init__.py has their use. */
export class BoardArea {
  board = html("div", { class: "board" });
  panel = html("div", { class: "panel" });
  below = html("div", { class: "card stack below" });

  /** Load a game's drawing module and styles, and give its `show`. */
  async mount(game, settings) {
    const sheet = html("link", { rel: "stylesheet", href: `/static/boards/${game}.css` });
    const styled = new Promise((resolve) => (sheet.onload = sheet.onerror = resolve));
    document.head.append(sheet);
    document.querySelector("main").classList.add(`game-${game}`);
    const [drawing] = await Promise.all([import(`./${game}.js`), styled]);
    return drawing.mount(this.board, { panel: this.panel, below: this.below, ...settings });
  }
}

/** `prompt` says where the game stands and what to do next. It is on screen with the `scene`. */
export function stage({ heading, scene, below, prompt, actions, cards }) {
  return html("div", { class: "stage" },
    html("div", { class: "row heading" }, heading),
    html("div", { class: "column" }, html("div", { class: "card stack scene" }, scene), below),
    html("div", { class: "column" },
      prompt && html("section", { class: "card stack prompt" }, prompt), cards),
    actions);
}

export const card = (title, ...body) =>
  html("section", { class: "card" }, html("h2", {}, title), body);

/** In place of a game that is not there, with a way back. */
export function failure(error, href, label) {
  return html("div", { class: "card empty" },
    html("h1", {}, "This game cannot be shown"), html("p", { role: "alert" }, prose(error.message)),
    html("a", { class: "button", href }, label));
}

export const dot = (seat) => html("span", { class: `dot seat-${seat}` });

/** Seats count from 0, as in SQL and in the games' protocols. */
export const seatNumber = (seat) =>
  html("span", { class: "muted seat-number", title: `Seat ${seat}` }, seat);

/** `describe(seat)` gives what stands after a player's name. */
export function showPlayers(list, names, active, describe) {
  refill(list, names.map((name, seat) =>
    html("li", { class: active.includes(seat) && "active" },
      seatNumber(seat), dot(seat), html("span", { class: "name" }, name), describe(seat))));
}

export const placeOf = (rank) => `${rank}${[, "st", "nd", "rd"][rank] ?? "th"}`;

export function rankBadge(rank, ranks) {
  if (rank === null) return null;
  const level = ranks.filter((other) => other === rank).length;
  if (rank === 1 && level === 1) return html("span", { class: "badge good" }, "winner");
  const place = `${level > 1 ? "joint " : ""}${placeOf(rank)}`;
  return html("span", { class: "badge" }, level === ranks.length ? "draw" : place);
}

/** Who has won. It is a draw only if nobody has lost. */
export function outcome(names, ranks) {
  const first = names.filter((_, seat) => ranks[seat] === 1);
  if (first.length < 2) return first.length ? `${first[0]} wins` : "No result";
  return first.length === names.length ? "A draw"
    : `${new Intl.ListFormat("en-GB").format(first)} share first place`;
}

/** A step's moves, and what came of them. `times` is how often the step came in a row. */
export function moveLines(moves, names, times = 1) {
  return moves.flatMap((move) => [move, ...(move.sequels ?? [])]).map(({ seat, text }) =>
    html("div", {}, dot(seat), html("b", {}, names[seat] ?? "Referee"), " ", text,
      times > 1 && html("span", { class: "muted" }, ` ×\u00a0${times}`)));
}

export function speedChooser(label, speeds) {
  const options = Object.entries(speeds).map(([name, value]) =>
    html("option", { value, selected: value === 1 }, name));
  return html("select", { "aria-label": label }, options);
}
