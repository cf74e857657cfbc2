// Draws a Plotly figure in place, in the colours of the app's theme.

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

function template(element) {
  const style = getComputedStyle(element);
  const color = ink(element);
  const grid = "rgba(128,128,128,0.22)";
  const axis = { automargin: true, gridcolor: grid, zerolinecolor: grid, title: { standoff: 10 } };
  const errorBar = { color, thickness: 1.5 };
  return {
    data: {
      bar: [{ error_x: errorBar, error_y: errorBar, marker: { line: { width: 0 } } }],
      heatmap: [{ textfont: { color } }],
    },
    layout: {
      font: { family: style.getPropertyValue("--st-font"), size: 15, color },
      paper_bgcolor: "rgba(0,0,0,0)",
      plot_bgcolor: "rgba(0,0,0,0)",
      margin: { l: 10, r: 16, t: 30, b: 10 },
      xaxis: axis,
      yaxis: axis,
      legend: { orientation: "h", x: 0, y: 1.02, yanchor: "bottom" },
      shapedefaults: { line: { color } },
      modebar: { bgcolor: "rgba(0,0,0,0)", color: "#8A8F98", activecolor: color },
    },
  };
}

const CONFIG = {
  displaylogo: false,
  showSendToCloud: false,
  modeBarButtons: [["toImage", "resetScale2d"]],
  toImageButtonOptions: { scale: 2 },
};

async function draw(plot) {
  const Plotly = await loadPlotly();
  if (!plot.isConnected || !plot.clientWidth) return;
  const { figure, height } = structuredClone(plot.sdaData); // Plotly changes its input, so it gets a copy.
  const layout = { uirevision: "kept", ...figure.layout, height, width: plot.clientWidth };
  await Plotly.react(plot, figure.data, { ...layout, template: template(plot) }, CONFIG);
}

export default function show({ data, parentElement }) {
  let plot = parentElement.querySelector(".sda-chart");
  if (!plot) {
    plot = Object.assign(document.createElement("div"), { className: "sda-chart", role: "img" });
    parentElement.append(plot);
    new ResizeObserver(() => draw(plot)).observe(plot);
  }
  // An unchanged chart is not redrawn: most polls of a live run change only one, and drawing slows the training.
  if (JSON.stringify(data) === JSON.stringify(plot.sdaData) && plot.sdaInk === ink(plot)) return;
  plot.sdaInk = ink(plot);
  plot.ariaLabel = data.description;
  plot.sdaData = data;
  draw(plot);
}
