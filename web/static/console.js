// The SQL console. The query stays in the address, so that a link or a reload keeps it.

import { counted, html, prose, request } from "./dom.js";

const form = document.querySelector("form");
const answer = document.querySelector("#answer");
const saved = document.querySelector("#saved");
const { query, run } = form.elements;

function table({ columns, numeric, rows }) {
  const align = (column) => (numeric[column] ? "number" : null);
  const cell = (text, column) =>
    html(
      "td",
      { class: align(column), "data-name": columns[column] },
      text ?? html("span", { class: "muted" }, "NULL"),
    );
  const names = columns.map((name, column) => html("th", { class: align(column) }, name));
  return html(
    "table",
    { class: columns.length > 2 && "stacks" },
    html("thead", {}, html("tr", {}, names)),
    html("tbody", {}, rows.map((row) => html("tr", {}, row.map(cell)))),
  );
}

function warnings(response) {
  const texts = JSON.parse(response.headers.get("Tiltyard-Warnings"));
  return texts.map((text) => html("p", { class: "notice warn" }, prose(`Warning: ${text}`)));
}

async function showRows(asked) {
  const response = await request("/api/sql", asked);
  const result = await response.json();
  const rows = counted(result.rows.length, "row");
  const summary = result.more ? `The first ${rows}. The CSV has more.` : rows;
  return [
    ...warnings(response),
    html("span", { class: "muted" }, summary),
    html("div", { class: "card scroll rows" }, table(result)),
  ];
}

async function download(asked) {
  const response = await request("/api/sql", { ...asked, format: "csv" });
  const href = URL.createObjectURL(await response.blob());
  html("a", { href, download: "tiltyard.csv" }).click();
  URL.revokeObjectURL(href);
  return [...warnings(response), html("span", { class: "muted" }, "Saved as tiltyard.csv")];
}

/** DuckDB ends a message with the line at fault and a caret, which must stay under its word. */
function mistake({ message }) {
  const [words, place] = message.split(/\n+(?=LINE \d+:)/);
  return html("div", { class: "notice error", role: "alert" },
    prose(words), place && html("pre", { class: "scroll" }, place));
}

function caretShare(text) {
  const [line, caret = ""] = text.split("\n");
  return caret.length / line.length;
}

const latest = new Map(); // by the place where its answer goes

async function submit(event) {
  event.preventDefault();
  const [action, place] = event.submitter?.value === "csv" ? [download, saved] : [showRows, answer];
  const asked = { run: run.value, query: query.value };
  latest.set(place, asked);
  history.replaceState(null, "", `?${new URLSearchParams(asked)}`);
  saved.replaceChildren();
  place.replaceChildren(html("span", { class: "muted" }, "Running…"));
  const shown = await action(asked).catch((error) => [mistake(error)]);
  if (asked !== latest.get(place)) return;
  place.replaceChildren(...shown);
  const line = place.querySelector("pre");
  line?.scrollTo(line.scrollWidth * caretShare(line.textContent) - line.clientWidth / 2, 0);
}

form.addEventListener("submit", submit);
query.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) form.requestSubmit();
});
for (const example of form.querySelectorAll("[data-query]")) {
  example.addEventListener("click", () => {
    query.value = example.dataset.query;
    form.requestSubmit();
  });
}
