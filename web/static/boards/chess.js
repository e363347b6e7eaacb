// Chess, for replays. The pieces are drawn here, so that they need no font.

import { button, glide, html, refill, svg } from "./draw.js";

const [SIDE, MARGIN] = [60, 24];
const SIZE = 8 * SIDE + 2 * MARGIN;
const FILES = "abcdefgh";
const SQUARES = [...Array(64).keys()];
const FOOT = "M14 53v-4q0-3 4-3h24q4 0 4 3v4z";
const ball = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0z`;
const PIECES = {
  p: ["pawn", "M20 46q6-8 6-15h8q0 7 6 15z", "M22 27h16v4H22z", ball(30, 20, 7)],
  r: ["rook", "M20 46l2-24h16l2 24z", "M18 22V11h5v4h4.5v-4h5v4H37v-4h5v11z"],
  n: ["knight", "M19 46q0-9 10-17-4 0-7 3l-4 3q-5 0-6-5l9-14 1-7 5 4q18 2 15 33z", ball(23, 21, 1)],
  b: ["bishop", "M22 46l4-9h8l4 9z", "M24 37q-10-12 6-23 16 11 6 23zM35 20l-6 8", ball(30, 11, 3)],
  q: ["queen", "M19 46l-8-26 11 12-1-18 6 16 3-19 3 19 6-16-1 18 11-12-8 26z",
    ...[[11, 19], [21, 13], [30, 10], [39, 13], [49, 19]].map(([x, y]) => ball(x, y, 2.5))],
  k: ["king", "M28 22v-7h-4v-4h4V6h4v5h4v4h-4v7z",
    "M19 46Q7 30 16 24q8-4 14 4 6-8 14-4 9 6-3 22zM30 28v18", "M30 29q-8-8 0-9 8 1 0 9z"],
};

const nameOf = (square) => FILES[square % 8] + (8 - (square >> 3));
const squareOf = (name) => FILES.indexOf(name[0]) + 8 * (8 - name[1]);

export function mount(element, { panel }) {
  let [flipped, shown] = [false, null];
  const board = svg("svg", { viewBox: `0 0 ${SIZE} ${SIZE}`, role: "group", "aria-label": "Chessboard" });
  const fen = html("code", { class: "fen" });
  const flip = button("Flip", () => {
    flipped = !flipped;
    show({ ...shown, animate: false });
  });
  element.append(board);
  panel.append(html("p", { class: "hint" }, flip, fen));

  function corner(square) {
    const at = flipped ? 63 - square : square;
    return { x: MARGIN + SIDE * (at % 8), y: MARGIN + SIDE * (at >> 3) };
  }

  const tile = (square, look) => svg("rect", { class: look, ...corner(square), width: SIDE, height: SIDE });

  function labels() {
    return [...FILES].map((file, index) => [
      svg("text", { class: "label", x: corner(index).x + SIDE / 2, y: SIZE - MARGIN / 2 }, file),
      svg("text", { class: "label", x: MARGIN / 2, y: corner(8 * index).y + SIDE / 2 }, 8 - index),
    ]);
  }

  function piece(letter, square) {
    const [name, ...parts] = PIECES[letter.toLowerCase()];
    const [colour, { x, y }] = [letter < "a" ? "white" : "black", corner(square)];
    const about = { class: `piece ${colour}`, role: "img", "aria-label": `${colour} ${name} ${nameOf(square)}` };
    return svg("g", about,
      svg("g", { transform: `translate(${x} ${y})` }, [...parts, FOOT].map((d) => svg("path", { d }))));
  }

  function show(frame) {
    shown = frame;
    const { squares, check } = frame.position;
    const paths = frame.moves[0]?.line ? frame.position.paths.map((path) => path.map(squareOf)) : [];
    const pieces = SQUARES.map((square) => squares[square] !== "." && piece(squares[square], square));
    refill(board,
      svg("rect", { class: "frame", width: SIZE, height: SIZE, rx: 10 }),
      SQUARES.map((square) => tile(square, (square + (square >> 3)) % 2 ? "dark" : "light")),
      [...new Set(paths.flat())].map((square) => tile(square, "moved")),
      check && tile(squareOf(check), "check"),
      labels(), pieces);
    refill(fen, frame.position.fen);
    for (const [from, to] of frame.animate ? paths : []) {
      const [x, y] = [corner(from).x - corner(to).x, corner(from).y - corner(to).y];
      board.append(pieces[to]);
      glide(pieces[to], { translate: [`${x}px ${y}px`, "0 0"] }, { duration: 200 });
    }
  }

  return show;
}
