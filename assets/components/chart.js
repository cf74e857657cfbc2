// Draws a Plotly figure in place, in the colours of the app's theme, and saves it for a slide.
// A report carries this file alone, so it uses no other.

function loadPlotly() {
  window.sdaPlotly ??= new Promise((resolve, reject) => {
    const script = document.createElement("script");
    script.src = new URL("vendor/plotly.min.js", document.baseURI);
    script.onload = () => resolve(window.Plotly);
    script.onerror = (error) => {
      window.sdaPlotly = undefined;
      reject(error);
    };
    document.head.append(script);
  });
  return window.sdaPlotly;
}

function ink(element) {
  return getComputedStyle(element).getPropertyValue("--st-text-color");
}

function template({ color, family, size }) {
  const grid = "rgba(128,128,128,0.22)";
  const axis = { automargin: true, gridcolor: grid, zerolinecolor: grid, title: { standoff: 10 } };
  const errorBar = { color, thickness: 1.5 };
  return {
    data: {
      bar: [{ error_x: errorBar, error_y: errorBar, marker: { line: { width: 0 } } }],
      heatmap: [{ textfont: { color } }],
    },
    layout: {
      font: { family, size, color },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      margin: { l: 10, r: 16, t: 30, b: 10 },
      xaxis: axis,
      yaxis: axis,
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom", maxheight: 5000 },
      shapedefaults: { line: { color } },
    },
  };
}

// Plotly neither wraps a long name nor makes room for it. These are a letter's width and a line's height, in font sizes.
const [LETTER, LINE] = [0.56, 1.3];
// An axis's title is this much larger than other text.
const TITLE = 1.2;
const NARROW = 520;
const TAG = /<[^>]*>/g;
const ruler = document.createElement("canvas").getContext("2d");
const widest = (texts) => Math.max(0, ...texts.flatMap((text) => text.split("<br>")).map(lengthOf));
const tallest = (texts) => Math.max(1, ...texts.map((text) => text.split("<br>").length));

// Gives a text's width in the ruler's font, as a number of letters of the usual width.
function lengthOf(text) {
  return ruler.measureText(text.replace(TAG, "").replace(/&\w+;/g, "&")).width / (100 * LETTER);
}

// Breaks a line after a space or a hyphen where it can, and never inside a tag or an entity.
function wrap(text, most) {
  const broken = (line) => {
    const lines = [""];
    const words = line.match(/(?:<[^>]*>|[^ _/-])*[ _/-]*/gu);
    for (const piece of words.flatMap((word) =>
      lengthOf(word.trim()) > most ? word.match(/<[^>]*>|&\w+;|.\p{M}*/gu) : word,
    )) {
      if (lengthOf(lines.at(-1)) && lengthOf(piece.trim()) && lengthOf(lines.at(-1) + piece.trimEnd()) > most)
        lines.push("");
      lines[lines.length - 1] += piece;
    }
    return lines.map((one) => one.trimEnd()).join("<br>");
  };
  return text
    .split("<br>")
    .map((line) => (lengthOf(line) > most ? broken(line) : line))
    .join("<br>");
}

// Gives the names along an axis, which from then on has a tick for each. An axis of numbers has none.
function namesOf(axis, letter, traces) {
  if (axis?.ticktext) return axis.ticktext.map(String);
  if (axis?.type !== "category") return [];
  const named = traces.flatMap((trace) => (Array.isArray(trace[letter]) ? trace[letter] : []));
  axis.tickvals = [...new Set(axis.categoryarray ?? named)].filter((name) => name !== null);
  return axis.tickvals.map(String);
}

// Wraps the figure's names and titles to fit this width, and gives the height that it then needs.
function fit({ data, layout }, width, height, size) {
  const [letter, line] = [LETTER * size, LINE * size];
  const [rows, columns] = [namesOf(layout.yaxis, "y", data), namesOf(layout.xaxis, "x", data)];
  let [across, taken] = [width - 6 * size, 0];
  if (rows.length) {
    const names = (layout.yaxis.ticktext = rows.map((name) => wrap(name, (0.42 * width) / letter)));
    across -= Math.max(0, widest(names) * letter - 3 * size);
    if (tallest(names) > 1) height = Math.max(height, rows.length * (tallest(names) * line + 10) + 7 * size);
  }
  if (columns.length) {
    // Where even upright names would touch, only some are written. The pointer shows the others.
    const step = Math.ceil((size * columns.length) / Math.max(across, size));
    const room = (across * step) / columns.length;
    const longestWord = widest(columns.flatMap((name) => name.split(/[ _/-]/)));
    const isLevel = room / letter >= Math.min(longestWord + 1.5, 12);
    let most = isLevel ? room / letter - 1.5 : 20;
    const wrapped = () => columns.map((name) => wrap(isLevel ? name : name.replaceAll("<br>", " "), most));
    while (!isLevel && tallest(wrapped()) > Math.max(1, room / line)) most *= 1.2;
    const ticktext = wrapped().map((name, place) => (place % step ? "" : name));
    Object.assign(layout.xaxis, { ticktext, tickangle: isLevel ? 0 : -90 });
    taken += Math.max(0, (isLevel ? tallest(wrapped()) * line : widest(wrapped()) * letter) - 2 * line);
  }
  const listed =
    layout.showlegend === false ? [] : data.filter((one) => one.name && one.showlegend !== false && !one.legend);
  for (const trace of listed) trace.name = wrap(trace.name, Math.min(60, across / letter - 6));
  if (listed.length > 1 || layout.showlegend) {
    const names = listed.map(({ name }) => name);
    const inRow = Math.max(1, Math.floor(across / (widest(names) * letter + 4 * size)));
    taken += Math.max(0, Math.ceil(names.length / inRow) * (tallest(names) * line + 3) - 4 * line);
  }
  // A legend at the side would take half of a phone's width, so there it goes below.
  if (layout.legend2 && width < NARROW) {
    const title = { text: layout.legend2.title.text.replaceAll("<br>", " "), side: "top" };
    layout.legend2 = { orientation: "h", x: 0, y: 0, xref: "container", yref: "container", yanchor: "bottom", title };
    taken += 4 * line;
  }
  for (const [name, room] of [
    ["xaxis", across + size],
    ["yaxis", height - 2 * size],
  ]) {
    const title = layout[name]?.title;
    if (!title?.text) continue;
    title.text = wrap(title.text, room / (TITLE * letter));
    if (name === "xaxis") taken += (tallest([title.text]) - 1) * TITLE * line;
  }
  return Math.round(height + taken);
}

// Plotly changes its input, so it gets a copy.
function laidOut(figure, width, height, look) {
  const { data, layout } = structuredClone({ layout: {}, ...figure });
  ruler.font = `100px ${look.family}`;
  height = fit({ data, layout }, width, height, look.size);
  return { data, layout: { uirevision: "kept", ...layout, height, width, template: template(look) } };
}

const SLIDE = { width: 1280, height: 720, color: "#1A1C23", family: "Arial, Helvetica, sans-serif", size: 22 };

async function save(plot, format) {
  const { figure, description, height } = plot.sdaData;
  const copy = structuredClone(figure);
  // What a click on the legend has hidden stays hidden.
  for (const [place, trace] of copy.data.entries()) if (plot.data?.[place]?.visible === "legendonly") trace.visible = false;
  // A slide has no caption, so it says itself what its error bars are.
  const spread = copy.layout?.meta?.spread;
  if (spread && copy.layout.xaxis?.title)
    copy.layout.xaxis.title.text += `<br><span style="font-size:17px">${spread}</span>`;
  const slide = laidOut(copy, SLIDE.width, Math.max(0.8 * SLIDE.height, 1.4 * height), SLIDE);
  const { layout } = slide;
  layout.height = Math.max(layout.height, SLIDE.height);
  Object.assign(layout, { paper_bgcolor: "white", margin: { l: 40, r: 40, t: 60, b: 40 } });
  for (const axis of ["xaxis", "yaxis"]) layout.template.layout[axis].title = { standoff: 18 };
  const size = { width: layout.width, height: layout.height, scale: format === "png" ? 2 : 1 };
  const href = await (await loadPlotly()).toImage(slide, { format, ...size });
  const name =
    description
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu)
      ?.slice(0, 7)
      .join("-")
      .slice(0, 60) ?? "chart";
  Object.assign(document.createElement("a"), { href, download: `${name}.${format}` }).click();
}

async function draw(plot) {
  const Plotly = await loadPlotly();
  if (!plot.isConnected || !plot.clientWidth) return;
  const look = { color: ink(plot), family: getComputedStyle(plot).getPropertyValue("--st-font"), size: 15 };
  const { data, layout } = laidOut(plot.sdaData.figure, plot.clientWidth, plot.sdaData.height, look);
  const isNew = !plot.data;
  plot.sdaWidth = plot.clientWidth;
  plot.style.height = `${layout.height}px`;
  await Plotly.react(plot, data, layout, { displayModeBar: false });
  if (!isNew) return;
  plot.on("plotly_relayout", (change) => {
    plot.nextSibling.querySelector("button").hidden = !Object.keys(change).some((key) => key.includes("range["));
  });
}

const STYLE = `
.sda-chart-tools { display: flex; gap: 0.3rem; justify-content: end; }
.sda-chart-tools button {
  min-height: 24px; padding: 0 0.45rem; border: 1px solid #8885; border-radius: 0.4rem;
  background: none; color: inherit; font: 0.75rem var(--st-font); cursor: pointer;
}
.sda-chart-tools button:hover { border-color: currentColor; }
.sda-chart-tools button:focus-visible { outline: 2px solid currentColor; outline-offset: -2px; }
@media print { .sda-chart-tools { display: none; } }`;

function tools(plot) {
  const make = (tag, fields) => Object.assign(document.createElement(tag), fields);
  const unzoom = async () => {
    (await loadPlotly()).purge(plot);
    back.hidden = true;
    draw(plot);
  };
  const back = make("button", { textContent: "Zoom out", hidden: true, onclick: unzoom });
  const downloads = ["SVG", "PNG"].map((name) =>
    make("button", {
      textContent: `↓ ${name}`,
      ariaLabel: `Download this chart as ${name}`,
      onclick: () => save(plot, name.toLowerCase()),
    }),
  );
  const row = make("div", { className: "sda-chart-tools" });
  row.append(back, ...downloads, make("style", { textContent: STYLE }));
  return row;
}

export default function show({ data, parentElement }) {
  let plot = parentElement.querySelector(".sda-chart");
  if (!plot) {
    plot = Object.assign(document.createElement("div"), { className: "sda-chart", role: "img" });
    plot.style.height = `${data.height}px`;
    parentElement.append(plot, tools(plot));
    new ResizeObserver(() => plot.clientWidth !== plot.sdaWidth && draw(plot)).observe(plot);
  }
  // An unchanged chart is not redrawn: most polls of a live run change only one, and drawing slows the training.
  if (JSON.stringify(data) === JSON.stringify(plot.sdaData) && plot.sdaInk === ink(plot)) return;
  plot.sdaInk = ink(plot);
  plot.ariaLabel = data.description;
  plot.sdaData = data;
  draw(plot);
}
