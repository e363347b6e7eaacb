// The lobby: setting up a table, and going back to one.

import { button, html, refill } from "./boards/draw.js";
import { openStage, titleOf } from "./boards/stage.js";
import { api, errorBox } from "./dom.js";

const PERSON = "";
const LAST_SEED = 2 ** 31 - 2;
const PAUSE_MS = 2000;
const NAME_KEY = "tiltyard-name";
const main = openStage();
const openTables = html("section", { class: "card stack open-tables" });
const tableProblem = html("div");
let listed = null; // the ids of the tables on screen

function chooser(label, entries, chosen, onchange, attributes = {}) {
  const options = entries.map(([value, text, title]) =>
    html("option", { value, title, selected: value === chosen }, text));
  const changed = (event) => onchange(event.target.value);
  return html("select", { "aria-label": label, onchange: changed, ...attributes }, options);
}

/** The fields of one seat, which write into `seat` as they change. */
function seatFields(game, seat, number) {
  const more = html("span", { class: "more" });
  const choose = (who) => {
    seat.who = who;
    refill(more, who === PERSON ? nameField(seat, number) : strengthField(game, seat, number));
  };
  choose(seat.who);
  const bots = game.opponents.map(({ name, about }) => [name, name, about]);
  const entries = [[PERSON, "A person"], ...bots];
  return [chooser(`Seat ${number}`, entries, seat.who, choose, { class: "who" }), more];
}

function nameField(seat, number) {
  return html("input", {
    "aria-label": `Name in seat ${number}`, placeholder: "Name", required: true, maxlength: 40,
    pattern: ".*\\S.*", "data-need": `Type a name for the person in seat ${number}.`,
    value: seat.name, oninput: (event) => (seat.name = event.target.value),
  });
}

function strengthField(game, seat, number) {
  const { strengths } = game.opponents.find(({ name }) => name === seat.who);
  if (!strengths.includes(seat.strength)) seat.strength = "normal";
  return chooser(`Strength in seat ${number}`, strengths.map((name) => [name, name]),
    seat.strength, (name) => (seat.strength = name), { disabled: strengths.length === 1 });
}

function optionField(name, option, values) {
  const set = (value) => (values[name] = value);
  const kind = option.type === "int" ? "a whole number" : "a number";
  const field = option.choices.length
    ? chooser(name, option.choices.map((c) => [`${c}`, `${c}`]), `${option.default}`, set)
    : html("input", {
      type: "number", required: true, min: option.min, max: option.max, value: option.default,
      step: option.type === "int" ? 1 : "any", oninput: (event) => set(event.target.valueAsNumber),
      "data-need": `The option ${name} needs ${kind} from ${option.min} to ${option.max}.`,
    });
  return html("label", { title: option.about }, name, field);
}

/** The browser's own complaint is brief, and for a field that is folded away there is none. */
function checkFields(form) {
  const field = form.querySelector("input:invalid");
  if (!field) return;
  field.closest("details")?.toggleAttribute("open", true);
  field.focus();
  throw new Error(field.dataset.need);
}

function tableForm(game) {
  const bot = () => ({ who: "default", name: "", strength: "normal" });
  const seats = [{ ...bot(), who: PERSON, name: localStorage.getItem(NAME_KEY) ?? "" }, bot()];
  const options = {};
  const seed = html("input", {
    type: "number", min: 0, max: LAST_SEED, placeholder: "random",
    "data-need": `The seed needs a whole number from 0 to ${LAST_SEED}, or none for a random one.`,
  });
  let starting = false;
  const [lineup, problem] = [html("div", { class: "stack lineup" }), html("div")];

  function drawSeats() {
    const change = (edit) => () => {
      edit();
      drawSeats();
    };
    const remove = (index) => button("Remove", change(() => seats.splice(index, 1)));
    refill(lineup,
      seats.map((seat, index) => html("div", { class: "row seat" },
        html("span", { class: "muted" }, `Seat ${index}`), seatFields(game, seat, index),
        seats.length > game.min_seats && remove(index))),
      html("div", { class: "row" },
        seats.length < game.max_seats && button("Add a player", change(() => seats.push(bot()))),
        button("Rotate seats", change(() => seats.push(seats.shift())))));
  }

  async function start(event) {
    event.preventDefault();
    if (starting) return;
    const lineup = seats.map(({ who, name, strength }) =>
      (who === PERSON ? { person: name } : { opponent: who, strength }));
    try {
      checkFields(event.target);
      starting = true;
      const table = { game: game.name, seats: lineup, options };
      if (seed.value) table.seed = seed.valueAsNumber;
      const { id } = await api("/api/play", table);
      localStorage.setItem(NAME_KEY, seats.find(({ who }) => who === PERSON).name);
      location.assign(`/play/${id}`);
    } catch (error) {
      starting = false;
      refill(problem, errorBox(error));
    }
  }

  drawSeats();
  return html("form", { class: "card stack", novalidate: true, onsubmit: start },
    html("h2", {}, `A new game of ${titleOf(game.name)}`),
    lineup,
    html("details", {}, html("summary", {}, "Options"), html("div", { class: "row settings" },
      Object.entries(game.options).map(([name, option]) => optionField(name, option, options)),
      html("label", {}, "seed", seed))),
    html("div", { class: "row" }, html("button", { class: "primary" }, "Start the game"), problem));
}

function gameChooser(games, place) {
  const choose = (chosen) => {
    cards.forEach((card, index) => (card.ariaPressed = games[index] === chosen));
    refill(place, tableForm(chosen));
  };
  const cards = games.map((game) => {
    const about = game.about.replace(/^[^:]*: /, "");
    const label = [html("b", {}, titleOf(game.name)), html("span", { class: "muted" }, about)];
    return button(label, () => choose(game));
  });
  choose(games[0]);
  return html("div", { class: "games" }, cards);
}

/** The game may have ended since it was listed, in another tab or among its bots. */
async function abandon(id) {
  try {
    const isOpen = (await updateTables()).some((table) => table.id === id);
    if (isOpen && !confirm("Abandon this game? It will not be stored or rated.")) return;
    await api(`/api/play/${id}/abandon`, {}); // if it has ended, the refusal says so
    refill(tableProblem);
    await updateTables();
  } catch (error) {
    refill(tableProblem, errorBox(error));
  }
}

function openTable({ id, game, seats, began }) {
  const when = new Date(began).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  return html("div", { class: "row" },
    html("span", { class: "names" },
      html("b", {}, titleOf(game)), `: ${seats.map((seat) => seat.name).join(", ")} `,
      html("span", { class: "muted" }, `· ${when}`)),
    html("span", { class: "row" },
      html("a", { class: "button", href: `/play/${id}` }, "Continue"),
      button("Abandon", () => abandon(id))));
}

const showProblem = (error) => main.prepend(errorBox(error));

function showTables({ tables }) {
  const ids = String(tables.map(({ id }) => id));
  if (ids === listed) return;
  listed = ids;
  refill(openTables, html("h2", {}, "Games under way"), tableProblem,
    tables.length ? tables.map(openTable) : html("span", { class: "muted" },
      "None. A game that you leave waits here, and one that you finish is stored and rated."));
}

async function updateTables() {
  const answer = await api("/api/tables");
  showTables(answer);
  return answer.tables;
}

async function showLobby() {
  const [lobby, form] = [await api("/api/play"), html("div")];
  showTables(lobby);
  refill(main, html("h1", {}, "Play"),
    html("div", { class: "stack" }, gameChooser(lobby.games, form), form, openTables));
}

// The Back button may bring this page out of the browser's memory, with its form already sent.
addEventListener("pageshow", (event) => event.persisted && showLobby().catch(showProblem));
await showLobby().catch(showProblem);
setTimeout(async function follow() {
  if (!document.hidden) await updateTables().catch(() => {}); // the next click will say why
  setTimeout(follow, PAUSE_MS);
}, PAUSE_MS);
