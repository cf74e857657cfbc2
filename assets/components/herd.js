// The first screen. It computes everything here and tells the server nothing, so the picture follows a slider at once.

// Safari refuses to change the address many times a second.
const ADDRESS_DELAY_MS = 150;
const SLIDE = { width: 1280, height: 720, text: 20 };

class Screen {
  constructor(root, data) {
    Object.assign(this, { root, data, path: location.pathname });
    this.fields = Object.fromEntries([...root.querySelectorAll("input")].map((field) => [field.name, field]));
    root.addEventListener("input", () => {
      this.draw();
      clearTimeout(this.timer);
      this.timer = setTimeout(() => this.writeAddress(), ADDRESS_DELAY_MS);
    });
    for (const button of root.querySelectorAll("button")) {
      button.onclick = () => savePicture(this.slide(), "cows-and-camels", button.value);
    }
    new ResizeObserver(() => requestAnimationFrame(() => this.draw())).observe(root);
    this.adopt(data.settings);
  }

  adopt({ confounding, augmentation, wrong }) {
    this.fields.confounding.value = confounding;
    this.fields.augmentation.value = augmentation;
    this.fields.wrong.checked = Number(wrong) === 1;
    this.draw();
  }

  get settings() {
    const { confounding, augmentation, wrong } = this.fields;
    return {
      confounding: confounding.valueAsNumber,
      augmentation: augmentation.valueAsNumber,
      wrong: Number(wrong.checked),
    };
  }

  writeAddress() {
    if (location.pathname !== this.path) return;
    const address = new URL(location);
    for (const [name, value] of Object.entries(this.settings)) {
      address.searchParams.delete(name);
      if (value !== this.data.defaults[name]) address.searchParams.set(name, value);
    }
    history.replaceState(history.state, "", address);
  }

  // Gives a function for each picture, from a width to its drawing.
  pictures(found, size, scatterHeight) {
    const { colours, graph } = this.data;
    const scatter = (photos) => (width) =>
      drawScatter(photos, found.weights, width, scatterHeight(width), size, colours);
    return {
      graph: (width) => drawGraph(graph, this.settings, found, width, size, colours),
      oldPhotos: (width) => drawPhotos(found.training, width, size, colours),
      newPhotos: (width) => drawPhotos(found.newSite.photos, width, size, colours),
      oldScatter: scatter(found.training),
      newScatter: scatter(found.newSite.photos),
      bars: (width) => drawBars(found, width, size, colours),
    };
  }

  draw() {
    const { root, settings, data } = this;
    if (!root.clientWidth) return;
    const found = outcome(data.herd, settings);
    const size = parseFloat(getComputedStyle(root).fontSize);
    const pictures = this.pictures(found, size, (width) =>
      Math.min(width, Math.max(200, Math.min(0.75 * width, innerHeight - 450))),
    );
    // All widths are read before anything is replaced, so that the browser lays the page out only once.
    const places = [...root.querySelectorAll("[data-picture]")].map((place) => [place, place.clientWidth]);
    for (const [place, width] of places) place.replaceChildren(pictures[place.dataset.picture](width));
    const texts = {
      confounding: `${settings.confounding}%`,
      augmentation: `${settings.augmentation}%`,
      usual: percent(0.5 + settings.confounding / 200),
      change: settings.wrong ? "shape" : "background",
      meaning: meaning(data.herd, settings, found),
    };
    for (const place of root.querySelectorAll("[data-text]")) place.textContent = texts[place.dataset.text];
    root.dataset.figures = JSON.stringify([...found.weights, found.oldSite.accuracy, found.newSite.accuracy]);
  }

  slide() {
    const { settings } = this;
    const found = outcome(this.data.herd, settings);
    const pictures = this.pictures(found, SLIDE.text, () => 360);
    const put = (name, x, y, width) => shape("g", { transform: `translate(${x} ${y})` }, pictures[name](width));
    const bold = { "font-weight": 700 };
    const slide = sheet(
      SLIDE.width,
      SLIDE.height,
      "Cows and camels",
      shape("rect", { width: SLIDE.width, height: SLIDE.height, fill: "white" }),
      words(30, 50, "Cows and camels", { ...bold, "font-size": 30 }),
      put("graph", 20, 100, 320),
      words(30, 390, `Confounding: ${settings.confounding}%`),
      words(30, 420, `Augmented: ${settings.augmentation}% of ${found.feature}s`),
      words(370, 50, "Old site: what the model trains on", bold),
      words(830, 50, "New site: what the model answers", bold),
      ...[
        ["old", 370],
        ["new", 830],
      ].flatMap(([site, x]) => [put(`${site}Photos`, x, 66, 420), put(`${site}Scatter`, x, 176, 420)]),
      put("bars", 370, 560, 880),
      words(1250, 700, "The line is the model’s decision boundary. Whiskers are one standard error.", {
        ...END,
        "font-size": 16,
      }),
    );
    const look = { color: "#1A1C23", "font-family": "Arial, Helvetica, sans-serif", "font-size": SLIDE.text };
    for (const [name, value] of Object.entries(look)) slide.setAttribute(name, value);
    return new XMLSerializer().serializeToString(slide);
  }
}

export default function ({ data, parentElement }) {
  const root = parentElement.querySelector(".herd");
  root.screen ??= new Screen(root, data);
  // The server does not know where the sliders are, so it cannot say that Back has moved them.
  root.onBack ??= () => {
    const linked = [...new URLSearchParams(location.search)].filter(([, value]) => /^\d+$/.test(value));
    root.screen.adopt({ ...data.defaults, ...Object.fromEntries(linked) });
  };
  addEventListener("popstate", root.onBack);
  return () => removeEventListener("popstate", root.onBack);
}
