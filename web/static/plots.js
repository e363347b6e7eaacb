// Draws the figure in each `.plot` with Plotly, in the page's colours.

const axis = {
  gridcolor: "--well",
  linecolor: "--line",
  zeroline: false,
  automargin: true,
  fixedrange: true,
  showspikes: false,
  ticklabelstandoff: 5,
  title: { font: { size: 12 }, standoff: 8 },
};
const look = {
  paper_bgcolor: "rgba(0,0,0,0)",
  plot_bgcolor: "rgba(0,0,0,0)",
  font: { color: "--muted", size: 12, family: getComputedStyle(document.body).fontFamily },
  margin: { l: 36, r: 10, t: 8, b: 26 },
  hoverlabel: { bgcolor: "--card", bordercolor: "--line", font: { color: "--text" } },
  legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", traceorder: "normal" },
  dragmode: false,
  xaxis: { ...axis, showgrid: false, showline: true },
  yaxis: axis,
};
const drawn = new WeakMap();

/** Plotly takes no CSS variables, so they are looked up for it. */
function coloured(json) {
  const style = getComputedStyle(document.body);
  const value = (name) => (name.startsWith("--") ? style.getPropertyValue(name) : name);
  return JSON.parse(json, (key, item) => {
    if (!key.endsWith("color")) return item;
    return Array.isArray(item) ? item.map(value) : value(item);
  });
}

/** Draws what is on show and has changed in its data, its size or its colours. */
export async function drawPlots() {
  for (const plot of document.querySelectorAll(".plot")) {
    if (plot.closest("details:not([open])")) continue;
    const { clientWidth: width, clientHeight: height, dataset } = plot;
    const state = [dataset.figure, width, height, getComputedStyle(plot).color].join();
    if (drawn.get(plot) === state) continue;
    drawn.set(plot, state);
    // An update keeps the legend's old height, though at another width it has other rows.
    if (plot.layout && plot.layout.width !== width) Plotly.purge(plot);
    const { data, layout } = coloured(dataset.figure);
    const template = { layout: coloured(JSON.stringify(look)) };
    const whole = { ...layout, template, width, height, uirevision: plot.id };
    await Plotly.react(plot, data, whole, { displayModeBar: false });
    await new Promise((resolve) => setTimeout(resolve)); // the page stays usable in between
  }
}

export function keepPlotsDrawn() {
  new ResizeObserver(drawPlots).observe(document.querySelector("main"));
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawPlots);
}
