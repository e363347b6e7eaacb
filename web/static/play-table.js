// A table. The server holds the game: this page shows its views, and sends what is clicked.

import { button, counted, html, refill } from "./boards/draw.js";
import { holdBriefly, pressedByMouse } from "./boards/presses.js";
import {
  BoardArea, card, dot, failure, inWords, openStage, outcome, pause, placeOf, rankBadge,
  showPlayers, speedChooser, stage, titleOf,
} from "./boards/stage.js";
import { api, errorBox, prose, request } from "./dom.js";
import { Log } from "./play-log.js";

const address = `/api${location.pathname}`;
const main = openStage();
const SPEEDS = { "Show each move": 1, "Quick moves": 5, "Skip to my turn": Infinity };
const SPEED_KEY = "tiltyard-pace";
const TAKE_BACK = "Take over from the bot";

const sameViewers = (frame, other) => String(frame?.viewers) === String(other?.viewers);

function ratingLine({ mu, sigma, games, assisted }) {
  const rating = `${mu.toFixed(1)} ± ${(1.96 * sigma).toFixed(1)} (95%)`;
  return html("small", {}, assisted
    ? `The bot gave most answers, so this game counts for “${assisted}”, and not as their own.`
    : `Rated ${rating} after ${counted(games, "game")}`);
}

/** If the game has been finished elsewhere, this page's address now leads to its replay. */
async function followToReplay() {
  const response = await request(location.pathname).catch(() => null);
  if (response?.redirected) location.replace(response.url);
}

class Table {
  busy = false;
  wantsBack = false; // a person has asked for their seat back from a bot
  betrayed = null; // the seat on whose secret choice the pointer still rests
  drawn = null; // the frame on screen
  lingering = null; // resolves once that frame has had its time
  stopLingering = null;

  headline = html("h2", { class: "headline" });
  status = html("span", { role: "status" });
  area = new BoardArea();
  actions = html("div", { class: "row actions" });
  problem = html("div");
  result = html("div");
  out = html("div", { class: "out", "aria-live": "polite" });
  curtain = html("div");
  players = html("ul", { class: "players" });
  takeBack = button(TAKE_BACK, () => this.#askBack(), { class: "primary" });
  speed = speedChooser("Pace of the bots", SPEEDS);

  constructor(view) {
    this.view = view;
    this.names = view.seats.map((seat) => seat.name);
    this.isPerson = view.seats.map((seat) => seat.person);
    this.log = new Log(this.names);
    this.stepSeconds = view.board.step_seconds;
  }

  async open() {
    const { game, board } = this.view;
    document.title = `${titleOf(game)} · Tiltyard`;
    refill(main, stage({
      heading: [html("h1", {}, titleOf(game)), html("a", { href: "/play" }, "All games")],
      scene: [this.area.board, this.curtain],
      below: this.area.below,
      prompt: [this.result, this.out, html("div", { class: "status" }, this.headline, this.status),
        this.problem, this.area.panel],
      actions: this.actions,
      cards: [card("Players", this.players), card("Moves", this.log.element), this.speed],
    }));
    this.speed.value = localStorage.getItem(SPEED_KEY) ?? 1;
    this.speed.onchange = () => localStorage.setItem(SPEED_KEY, this.speed.value);
    const play = (line) => {
      const warning = !this.busy && this.view.warnings[line];
      if (!warning || confirm(warning)) this.act({ do: "play", line });
    };
    this.show = await this.area.mount(game, { layout: board.layout, names: this.names, play });
    this.#settle(false);
    await this.act(null);
  }

  /** Send an action, if there is one, and then follow the bots until a person is due. */
  async act(action) {
    if (this.busy) return;
    this.busy = main.ariaBusy = true;
    this.lingering = null;
    refill(this.problem);
    try {
      this.betrayed = action && pressedByMouse() ? this.view.seat : null;
      if (action) await this.#send(action);
      while (this.view.bots_due) await this.#send(await this.#nextForBots());
    } catch (error) {
      refill(this.problem, errorBox(error));
      this.view = await api(address).catch(() => followToReplay().then(() => this.view));
      this.#settle(false);
      if (this.view.bots_due) refill(this.actions, button("Try again", () => this.act(null)));
    }
    this.busy = main.ariaBusy = this.wantsBack = false;
  }

  /** While a person may want their seat back, the server must not play ahead of the screen. */
  async #nextForBots() {
    const inStep = this.view.handed.length > 0 && this.speed.value !== "Infinity";
    if (inStep && !this.wantsBack) {
      await Promise.race([this.lingering, new Promise((stop) => (this.stopLingering = stop))]);
    }
    if (this.wantsBack) return { do: "take_back" };
    return inStep ? { do: "run_bots", most: 1 } : { do: "run_bots" };
  }

  #askBack() {
    this.wantsBack = true;
    refill(this.takeBack, "Taking over…").ariaDisabled = true;
    this.stopLingering?.();
  }

  async #send(action) {
    if (action.do === "take_back") this.wantsBack = false;
    const view = await api(address, { ...action, answers: this.view.answers, has_log: true });
    if (view.logged) view.log = [...this.view.log, ...view.log];
    if (view.frames.length) this.betrayed = null; // the step has closed, and all is in the open
    this.#drawOut(view);
    // The last step is drawn together with the choices that follow it.
    const last = sameViewers(view.frames.at(-1), view.now) && view.frames.pop();
    const log = [...this.view.log];
    for (const frame of view.frames) {
      log.push(frame.moves);
      if (this.speed.value === "Infinity") continue;
      await this.lingering;
      this.#draw(frame, true, null);
      this.log.show(log);
    }
    if (last || view.frames.length) await this.lingering;
    this.view = view;
    this.#settle(Boolean(last) && (this.speed.value !== "Infinity" || !view.frames.length));
  }

  #draw(frame, isNext, view) {
    const before = isNext && sameViewers(frame, this.drawn) ? this.drawn.position : null;
    const animate = before !== null && this.speed.value === "1";
    const { seat = null, choices = null, warnings = {} } = view ?? {};
    const { position, moves } = frame;
    this.show({ position, moves, before, animate, seat, choices, warnings });
    this.drawn = frame;
    if (isNext) this.lingering = pause(this.stepSeconds / this.speed.value);
    refill(this.headline, frame.headline);
  }

  #drawOut({ out, deserted, due }) {
    const lines = out.map((seat) => `${this.names[seat]}, you are out of the game.`);
    if (deserted && due !== null) {
      lines.push("The bots play it to its end and it is stored, even if you close this page.");
    }
    const words = lines.join(" ");
    if (words === this.out.textContent) return;
    refill(this.out, words ? html("p", { class: "notice warn" }, words) : null);
    if (words) this.out.scrollIntoView({ block: "nearest" });
  }

  /** Show the table as the server last gave it. */
  #settle(isNext) {
    const { now, log, due, result, hand_over_to: next } = this.view;
    this.#draw(now, isNext, this.view);
    this.log.show(log);
    showPlayers(this.players, this.names, [due], (seat) => this.#standing(seat));
    refill(this.status, due !== null && [dot(due), html("b", {}, this.names[due]), this.#doing()]);
    this.#drawActions();
    refill(this.result, result && this.#verdict(result));
    this.#drawOut(this.view);
    this.#drawCurtain(next);
    // What a person must not miss may have been scrolled past.
    if (result) this.result.scrollIntoView({ block: "nearest" });
    if (!this.view.bots_due) holdBriefly();
  }

  #doing() {
    const { due, seat, handed, hand_over_to: next } = this.view;
    if (seat !== null) return ", your move";
    if (next !== null) return " is next";
    if (new Map(handed).has(due)) return ", a bot is playing for you";
    return this.isPerson[due] ? " has nothing to choose" : " is thinking…";
  }

  #drawActions() {
    const { seat, stretches, handed, bots_due: botsDue } = this.view;
    if (botsDue && handed.length > 0) {
      if (this.takeBack.isConnected) return; // a button that is replaced in mid-click loses it
      refill(this.takeBack, TAKE_BACK).ariaDisabled = false;
      return refill(this.actions, this.takeBack);
    }
    const resign = () => confirm("Resign this game?") && this.act({ do: "resign" });
    const handOver = (stretch) => button(`Bot plays ${stretch ?? "this move"}`,
      () => this.act({ do: "hand_over", stretch }));
    refill(this.actions,
      seat !== null && [[null, ...stretches].map(handOver), button("Resign", resign)]);
  }

  #standing(seat) {
    const { result, handed, out } = this.view;
    if (result) {
      const rating = result.ratings?.[seat];
      return [rankBadge(result.ranks[seat], result.ranks), rating && ratingLine(rating)];
    }
    if (out.includes(seat)) return html("span", { class: "badge" }, "out");
    const stretch = new Map(handed).get(seat);
    return stretch && html("small", {}, `A bot plays ${stretch}.`);
  }

  #verdict({ ranks, ending, run, game_id: gameId, error }) {
    const people = [...ranks.keys()].filter((seat) => this.isPerson[seat]);
    const behind = people.filter((seat) => ranks[seat] > 1);
    const places = behind.map((seat) => `${this.names[seat]} is ${placeOf(ranks[seat])}.`);
    const hasWinner = ranks.filter((rank) => rank === 1).length === 1;
    const tone = behind.length === people.length ? "bad" : hasWinner ? "good" : "";
    const link = (href, label) => html("a", { class: "button", href }, label);
    return html("div", { class: `notice row result ${error ? "error" : tone}` },
      html("div", {},
        html("h2", {}, outcome(this.names, ranks)),
        ranks.length > 2 && html("div", {}, places.join(" ")),
        html("span", { class: "muted" },
          error ? prose(error) : this.view.now.ending || `Ending: ${inWords(ending)}`)),
      html("div", { class: "row" },
        error ? button("Try again", () => location.reload())
          : [link(`${run}/games/${gameId}`, "Replay"), link(run, "Ratings")],
        link("/play", "New game")));
  }

  /** Whoever has chosen in secret first clicks here, which takes the pointer off the choice. */
  #drawCurtain(next) {
    if (next === null) return refill(this.curtain);
    const hide = () => {
      this.betrayed = null;
      this.#drawCurtain(next);
    };
    const [advice, label, action] = this.betrayed === null
      ? ["Everyone else, look away.", `I am ${this.names[next]}`, () => this.act({ do: "look" })]
      : [`But first, ${this.names[this.betrayed]}: the pointer still shows what you chose.`,
        "Hide my choice", hide];
    const proceed = button(label, action, { class: "primary" });
    refill(this.curtain,
      html("div", { class: "hand-over", role: "dialog", "aria-label": "Hand over" },
        html("div", { class: "card" },
          html("h2", {}, dot(next), `Pass the screen to ${this.names[next]}`),
          html("p", { class: "muted" }, advice), proceed)));
    scrollTo(0, 0); // how far the page is scrolled would tell as well
    proceed.focus();
  }
}

refill(main, html("p", { class: "empty" },
  "Setting up the table… The first game on a machine has to wait for the compiler."));
try {
  await new Table(await api(address)).open();
} catch (error) {
  refill(main, failure(error, "/play", "All games"));
}
