// The replay viewer. Step N is the position after N steps, and `?step=N` links to it.

import { button, counted, html, refill, svg } from "./boards/draw.js";
import {
  BoardArea, card, dot, failure, inWords, moveLines, openStage, outcome, pause, rankBadge,
  showPlayers, speedChooser, stage, titleOf,
} from "./boards/stage.js";
import { api, errorBox, prose, runUrl } from "./dom.js";

const [, , escapedRun, , gameId] = location.pathname.split("/");
const run = decodeURIComponent(escapedRun);
const folder = decodeURIComponent(run.replaceAll("~", "/"));
const address = `/api/runs/${escapedRun}/games/${gameId}`;
const main = openStage();

const SPEEDS = { "½×": 0.5, "1×": 1, "2×": 2, "4×": 4, "16×": 16, "64×": 64 };
const FASTEST_ANIMATED = 2;
const SHORTEST_FRAME = 0.04; // seconds. Faster play skips steps
const LOG_STEPS = 30;
const ADDRESS_MS = 400; // browsers limit how often the address may change
const ICONS = {
  first: "M2 2h2v12H2zM14 2v12L5 8z",
  back: "M11 2v12L4 8z",
  play: "M3 1v14l12-7z",
  pause: "M3 2h4v12H3zM9 2h4v12H9z",
  forward: "M5 2v12l7-6z",
  last: "M12 2h2v12h-2zM2 2v12l9-6z",
};
const icon = (name) => svg("svg", { viewBox: "0 0 16 16" }, svg("path", { d: ICONS[name] }));

/** The frames of a game, fetched a stretch at a time. */
class Frames {
  #stretches = new Map();

  constructor(game) {
    this.size = game.frames_at_once;
    this.last = game.steps;
  }

  async between(first, last) {
    const start = first - (first % this.size);
    const asked = [];
    for (let at = start; at <= last; at += this.size) asked.push(await this.#stretch(at));
    return asked.flat().slice(first - start, last - start + 1);
  }

  #stretch(start) {
    if (!this.#stretches.has(start)) {
      const coming = api(`${address}/frames?start=${start}`);
      this.#stretches.set(start, coming);
      coming.catch(() => this.#stretches.delete(start));
    }
    return this.#stretches.get(start);
  }
}

class Viewer {
  wanted = 0;
  shown = null;
  playing = null; // a token for the playback under way
  #drawing = null;
  #addressTimer = null;

  headline = html("h2", { class: "headline" });
  ending = html("div", { class: "notice result", hidden: true });
  area = new BoardArea();
  text = html("pre", { class: "position", hidden: true });
  players = html("ul", { class: "players" });
  log = html("ol", { class: "log" });
  problem = html("div");
  counter = html("output");
  speed = speedChooser("Speed", SPEEDS);
  playButton = button(icon("play"), () => this.toggle(), { class: "primary" });

  constructor(game) {
    this.game = game;
    this.names = game.seats.map((seat) => seat.name);
    this.frames = new Frames(game);
    this.slider = html("input", {
      type: "range", min: 0, max: game.steps, value: 0, "aria-label": "Step",
      oninput: () => this.jump(Number(this.slider.value)),
    });
    this.counter.style.minWidth = `${2 * String(game.steps).length + 2}ch`;
    this.#setPlaying(null);
  }

  controls() {
    const control = (name, label, step) =>
      button(icon(name), () => this.jump(step()),
        { "aria-label": label, title: label, "data-repeats": true });
    return html("div", { class: "row controls" },
      control("first", "First step", () => 0),
      control("back", "Previous step", () => this.wanted - 1),
      this.playButton,
      control("forward", "Next step", () => this.wanted + 1),
      control("last", "Last step", () => this.game.steps),
      this.speed, this.slider, this.counter);
  }

  onKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target.matches("select")) return;
    const stride = event.shiftKey ? 10 : 1;
    const step = {
      ArrowLeft: this.wanted - stride,
      ArrowRight: this.wanted + stride,
      Home: 0,
      End: this.game.steps,
    }[event.key];
    if (step !== undefined) this.jump(step);
    else if (event.key === " " && !event.target.matches("button, summary")) this.toggle();
    else return;
    event.preventDefault();
  }

  jump(step) {
    this.#setPlaying(null);
    return this.#go(step);
  }

  async toggle() {
    if (this.playing) return this.jump(this.wanted);
    const playback = Symbol();
    this.#setPlaying(playback);
    let step = this.wanted === this.game.steps ? 0 : this.wanted + 1;
    while (this.playing === playback) {
      if (step >= this.game.steps) return this.jump(step);
      const seconds = (this.game.board?.step_seconds ?? 0.6) / this.speed.value;
      await Promise.all([this.#go(step), pause(Math.max(seconds, SHORTEST_FRAME))]);
      step += Math.max(1, Math.round(SHORTEST_FRAME / seconds));
    }
  }

  #setPlaying(playback) {
    this.playing = playback;
    refill(this.playButton, icon(playback ? "pause" : "play"));
    this.playButton.ariaLabel = this.playButton.title = playback ? "Pause" : "Play";
  }

  /** While one step loads, later wishes only replace each other, so scrubbing queues nothing. */
  #go(step) {
    this.wanted = this.slider.value = Math.max(0, Math.min(step, this.game.steps));
    this.#drawing ??= this.#catchUp().finally(() => (this.#drawing = null));
    return this.#drawing;
  }

  async #catchUp() {
    try {
      while (this.shown !== this.wanted) {
        const step = this.wanted;
        const first = Math.max(0, step - LOG_STEPS);
        this.#draw(step, first, await this.frames.between(first, step));
      }
      refill(this.problem);
      this.#updateAddress();
    } catch (error) {
      this.#setPlaying(null);
      refill(this.problem, errorBox(error));
    }
  }

  #updateAddress() {
    const write = () => {
      clearTimeout(this.#addressTimer);
      this.#addressTimer = null;
      history.replaceState(null, "", `?step=${this.shown}`);
    };
    if (this.playing) this.#addressTimer ??= setTimeout(write, ADDRESS_MS);
    else write();
  }

  #draw(step, first, frames) {
    const { position, moves, headline, ending, text } = frames.at(-1);
    const calm = !this.playing || this.speed.value <= FASTEST_ANIMATED;
    const animate = calm && step > 0 && this.shown === step - 1;
    const before = frames.at(-2)?.position ?? null;
    this.show?.({ position, before, moves, animate, seat: null, choices: null });
    this.shown = step;
    refill(this.headline, headline || `Step ${step}`);
    refill(this.text, text).hidden = !text;
    this.ending.hidden = step < this.game.steps;
    refill(this.ending, !this.ending.hidden && [
      html("h2", {}, outcome(this.names, this.game.seats.map((seat) => seat.rank))),
      html("span", { class: "muted" }, ending || `Ending: ${inWords(this.game.ending)}`),
    ]);
    refill(this.counter, `${step} / ${this.game.steps}`);
    showResults(this.players, this.game, moves.length === 1 ? [moves[0].seat] : []);
    const entries = frames.map((frame, index) => this.#logEntry(first + index, frame, step));
    refill(this.log, entries.reverse()).scrollTop = 0;
  }

  #logEntry(step, { moves }, current) {
    const attributes = { "aria-current": step === current, onclick: () => this.jump(step) };
    return step > 0 && html("li", attributes,
      html("span", { class: "muted" }, step), moveLines(moves, this.names));
  }
}

function showResults(list, { seats }, active) {
  const ranks = seats.map((seat) => seat.rank);
  showPlayers(list, seats.map((seat) => seat.name), active, (seat) => {
    const { rank, score, error } = seats[seat];
    return [
      score !== null && html("span", { class: "muted", title: "Score" }, +score.toFixed(2)),
      rankBadge(rank, ranks),
      error && html("small", { class: "error" }, error),
    ];
  });
  return list;
}

function heading(game) {
  const seed = game.seed === null ? "" : ` · seed ${game.seed}`;
  const length = game.turns ? ` · ${counted(game.turns, "turn")}` : "";
  return [
    html("h1", {}, `${titleOf(game.game)}, game ${gameId}`),
    html("span", { class: "muted" }, html("a", { href: runUrl(run) }, folder),
      `${seed}${length} · ending: ${inWords(game.ending)}`),
  ];
}

/** A control that keeps the focus after a click would take Space and the arrows for itself. */
function releaseClickedControls() {
  let byPointer = false;
  addEventListener("pointerdown", () => (byPointer = true), true);
  addEventListener("keydown", () => (byPointer = false), true);
  const release = (selector) => ({ target }) => byPointer && target.closest(selector)?.blur();
  main.addEventListener("click", release("button, summary"), true);
  main.addEventListener("change", release("select"));
}

function details({ notes, stderr, seats }) {
  const who = (seat) => (seats[seat] ? [dot(seat), seats[seat].name] : "the referee");
  const row = (tag, cells) => html("tr", {}, cells.map((cell) => html(tag, {}, cell)));
  const rows = notes.map(([seat, ...rest]) => row("td", [seat !== null && who(seat), ...rest]));
  const head = html("thead", {}, row("th", ["Player", "Turn", "Note", "Value"]));
  const table = html("table", {}, head, html("tbody", {}, rows));
  return [
    notes.length > 0 && card("Notes", html("div", { class: "scroll notes" }, table)),
    stderr.map(([seat, text]) =>
      card(["The end of stderr of ", who(seat)], html("pre", { class: "stderr" }, text))),
  ];
}

function layOut(game, parts) {
  refill(main, html("div", { class: "stack replay" },
    game.changed && game.steps > 0 && html("p", { class: "notice warn" }, remarks(game)),
    stage({ heading: heading(game), ...parts }),
    details(game)));
}

const remarks = (game) => prose(game.remarks.join(" "));

function showWithoutMoves(game) {
  layOut(game, {
    scene: html("div", { class: "empty" },
      html("h2", {}, "This game cannot be replayed"), remarks(game)),
    cards: card("Players", showResults(html("ul", { class: "players" }), game, [])),
  });
}

function showOwnViewer(game) {
  const src = `/runs/${escapedRun}/games/${gameId}/viewer`;
  layOut(game, {
    scene: html("iframe", { class: "own-viewer", title: "The game", sandbox: "allow-scripts", src }),
    cards: [card("Players", showResults(html("ul", { class: "players" }), game, [])),
      !game.changed && html("small", { class: "muted" }, remarks(game))],
  });
}

async function showViewer(game) {
  const viewer = new Viewer(game);
  const linked = Number.parseInt(new URLSearchParams(location.search).get("step"));
  viewer.wanted = linked >= 0 ? linked : game.board ? 0 : 1;
  const keys = html("p", { class: "muted keys" },
    "← → step, with Shift by ten · Space plays · Home and End · the address links to this step");
  // The controls come first, so that nothing which changes with the step can move them.
  layOut(game, {
    scene: [viewer.controls(), viewer.text, game.board ? viewer.area.board : viewer.log],
    below: viewer.area.below,
    prompt: [viewer.headline, viewer.ending, viewer.problem, viewer.area.panel],
    cards: [card("Players", viewer.players), game.board && card("Moves", viewer.log), keys,
      !game.changed && html("small", { class: "muted" }, remarks(game))],
  });
  releaseClickedControls();
  if (game.board) {
    const settings = { layout: game.board.layout, names: viewer.names, play: null };
    viewer.show = await viewer.area.mount(game.game, settings);
  }
  addEventListener("keydown", (event) => viewer.onKey(event));
  viewer.shown = null; // a step that was chosen while the board loaded has yet to be drawn on it
  await viewer.jump(viewer.wanted);
}

refill(main, html("p", { class: "empty" },
  "Playing the game again… The first on a machine has to wait for the compiler."));
try {
  const game = await api(address);
  if (game.has_viewer) showOwnViewer(game);
  else await (game.steps ? showViewer(game) : showWithoutMoves(game));
} catch (error) {
  refill(main, failure(error, runUrl(run), "Back to the run"));
}
