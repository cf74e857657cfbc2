// Draws a scene (see core/causal/pictures.py) as SVG. Names only ever become text nodes or attribute values.

// These sizes are those of core/causal/boxes.py.
const [RADIUS, NAME_LINE, CAPTION_LINE] = [30, 24, 18];
const FRAME = { left: 0, top: 0, right: 760, bottom: 400 };

const classes = (...names) => names.filter(Boolean).join(" ");
// One string identifies a node or an arrow. A line break can separate an arrow's ends, because no name holds one.
const edgeKey = ({ source, target }) => `${source}\n${target}`;

const spoken = ({ source, target, fade }) => classes(`arrow from ${source} to ${target}`, fade);
const isSmall = (node) => node.half_width === RADIUS && node.half_height === RADIUS;

function direction([x, y], [toX, toY]) {
  const length = Math.hypot(toX - x, toY - y);
  return length ? [(toX - x) / length, (toY - y) / length] : [1, 0];
}

function rim(node, towards) {
  if (!node.half_width) return node.position;
  const [dx, dy] = direction(node.position, towards);
  const parts = [Math.abs(dx) / (node.half_width + 5), Math.abs(dy) / (node.half_height + 5)];
  const isCircle = node.treatment === "none" && isSmall(node);
  const reach = 1 / (isCircle ? Math.hypot(...parts) : Math.max(...parts));
  return [node.position[0] + dx * reach, node.position[1] + dy * reach];
}

function routeArrow(group, source, target, bend) {
  const [a, b] = [source.position, target.position];
  const [dx, dy] = direction(a, b);
  const control = [(a[0] + b[0]) / 2 - dy * bend, (a[1] + b[1]) / 2 + dx * bend];
  const tip = rim(target, control);
  const [backX, backY] = direction(b, control);
  const behind = (along, aside) => [tip[0] + backX * along - backY * aside, tip[1] + backY * along + backX * aside];
  const [reach, shaft, head] = group.children;
  for (const path of [reach, shaft]) path.setAttribute("d", `M${rim(source, control)} Q${control} ${behind(13, 0)}`);
  head.setAttribute("points", `${tip} ${behind(15, 7)} ${behind(15, -7)}`);
}

function arrowShape(attributes, source, target, bend) {
  const parts = [shape("path", { class: "reach" }), shape("path", { class: "shaft" })];
  const group = shape("g", attributes, ...parts, shape("polygon", { class: "head" }));
  routeArrow(group, source, target, bend);
  return group;
}

function nodeShape(node, inCycle, isPicture) {
  const box = (name, margin) =>
    shape("rect", {
      class: name,
      x: -node.half_width - margin,
      y: -node.half_height - margin,
      width: 2 * (node.half_width + margin),
      height: 2 * (node.half_height + margin),
      rx: (node.treatment === "none" ? RADIUS : 3) + margin,
    });
  const handle = shape(
    "g",
    { class: "handle", transform: `translate(${node.half_width + 10} ${-node.half_height + 6})` },
    shape("title", {}, "Drag to another node to draw an arrow"),
    shape("circle", { class: "reach", r: 22 }),
    shape("circle", { class: "dot", r: 13 }),
    shape("path", { d: "M-7 0H6M1 -5L6 0L1 5" }),
  );
  const caption = isPicture ? [] : node.caption;
  const facts = [node.name, node.tag, node.role, node.hidden ? "hidden" : "observed", caption.join(" ")];
  const lines = (texts, top, step, name) =>
    texts.map((text, index) => shape("text", { class: name, y: top + step * index }, text));
  const group = shape(
    "g",
    {
      class: classes(
        "node",
        node.treatment,
        node.hidden && "unobserved",
        node.advised && "advised",
        inCycle && "cycle",
      ),
      transform: `translate(${node.position})`,
      "data-key": node.name,
      ...(isPicture
        ? {}
        : { tabindex: 0, role: "button", "aria-label": [...new Set(facts.filter(Boolean))].join(", ") }),
    },
    shape("title", {}, node.name),
    box("halo", 8),
    box("body", 0),
    ...lines(
      node.lines,
      6.5 - (NAME_LINE * (node.lines.length - 1)) / 2,
      NAME_LINE,
      classes("name", isSmall(node) && "short"),
    ),
    ...lines(node.tag ? [node.tag] : [], -node.half_height - 23, 0, "tag"),
    ...lines(caption, node.half_height + 25, CAPTION_LINE, "caption"),
    handle,
  );
  if (node.colour) group.style.setProperty("--role", node.colour);
  return group;
}

class Canvas {
  constructor(svg, isPicture) {
    Object.assign(this, { svg, isPicture, zoom: 1 });
    if (isPicture) svg.role = "img";
    this.setZoom(1);
  }

  setZoom(zoom) {
    const box = this.svg.parentElement;
    const [x, y] = [box.scrollLeft + box.clientWidth / 2, box.scrollTop + box.clientHeight / 2];
    const growth = zoom / this.zoom;
    this.zoom = zoom;
    this.svg.style.width = this.svg.style.height = `${100 * zoom}%`;
    box.scrollTo(x * growth - box.clientWidth / 2, y * growth - box.clientHeight / 2);
  }

  // If an arrow was refused, `cycle` lists its source, its target, and the nodes on the way back to the source.
  draw(scene, cycle) {
    const focused = this.svg.getRootNode().activeElement?.dataset.key;
    const steps = new Set(cycle.slice(1).map((target, index) => edgeKey({ source: cycle[index], target })));
    this.nodes = new Map(scene.nodes.map((node) => [node.name, node]));
    this.edges = scene.edges;
    this.shapes = new Map();
    for (const edge of scene.edges) {
      const attributes = {
        class: classes("edge", edge.path, edge.fade, steps.has(edgeKey(edge)) && "cycle"),
        "data-key": edgeKey(edge),
        ...(this.isPicture ? {} : { tabindex: -1, role: "button", "aria-label": spoken(edge) }),
      };
      const arrow = arrowShape(attributes, ...this.ends(edge), edge.bend);
      if (edge.width) [arrow.style.opacity, arrow.children[1].style.strokeWidth] = [edge.opacity, edge.width];
      this.shapes.set(edgeKey(edge), arrow);
    }
    for (const node of scene.nodes) {
      this.shapes.set(node.name, nodeShape(node, cycle.includes(node.name), this.isPicture));
    }
    this.svg.replaceChildren(...this.shapes.values());
    const refused = this.ends({ source: cycle[0], target: cycle[1] });
    if (refused.every(Boolean)) this.svg.append(arrowShape({ class: "edge refused cycle" }, ...refused, 70));
    if (this.isPicture) this.svg.ariaLabel = `Causal graph: ${scene.edges.map(spoken).join(", ") || "no arrows"}`;
    this.svg.classList.toggle("refusing", cycle.length > 0);
    this.fit();
    if (focused) this.focus(focused);
  }

  ends({ source, target }) {
    return [this.nodes.get(source), this.nodes.get(target)];
  }

  fit() {
    const nodes = [...this.nodes.values()];
    const tight = this.isPicture && nodes.length;
    const edge = (pick, side, of) => pick(...(tight ? [] : [FRAME[side]]), ...nodes.map(of));
    const aside = (node) => Math.max(node.half_width + 14, tight ? 0 : node.aside + 4);
    const left = edge(Math.min, "left", (node) => node.position[0] - aside(node));
    const right = edge(Math.max, "right", (node) => node.position[0] + aside(node) + 14);
    const top = edge(Math.min, "top", (node) => node.position[1] - node.half_height - (node.tag ? 42 : 18));
    const bottom = edge(Math.max, "bottom", (node) => node.position[1] + (tight ? node.half_height : node.below) + 12);
    this.svg.setAttribute("viewBox", `${left} ${top} ${right - left} ${bottom - top}`);
    this.svg.style.setProperty("--drawn-height", `${bottom - top}px`);
  }

  focus(key) {
    (this.shapes.get(key) ?? this.svg.parentElement).focus({ preventScroll: true });
  }

  // Moves the focus from a node through its arrows, and back to the node.
  focusNextArrow(key, node) {
    const keys = [node, ...this.edges.filter(({ source, target }) => [source, target].includes(node)).map(edgeKey)];
    this.focus(keys[(keys.indexOf(key) + 1) % keys.length]);
  }

  mark(className, key) {
    for (const element of this.svg.querySelectorAll(`.${className}`)) element.classList.remove(className);
    this.shapes.get(key)?.classList.add(className);
  }

  pointAt({ clientX, clientY }) {
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(this.svg.getScreenCTM().inverse());
    return [Math.round(x), Math.round(y)];
  }

  nodeAt([x, y]) {
    const covers = ({ position, half_width, half_height }) =>
      Math.abs(x - position[0]) < half_width + 12 && Math.abs(y - position[1]) < half_height + 12;
    return [...this.nodes.values()].findLast(covers)?.name;
  }

  freeSpot() {
    const isFree = ([x, y]) =>
      [...this.nodes.values()].every(
        ({ position, aside, below }) =>
          Math.abs(x - position[0]) > aside + 60 || Math.abs(y - position[1]) > below + 55,
      );
    for (let index = 0; ; index++) {
      const spot = [90 + 145 * (index % 5), 60 + 125 * Math.floor(index / 5)];
      if (isFree(spot)) return spot;
    }
  }

  move(name, position) {
    this.nodes.set(name, { ...this.nodes.get(name), position });
    this.shapes.get(name).setAttribute("transform", `translate(${position})`);
    for (const edge of this.edges.filter(({ source, target }) => source === name || target === name)) {
      routeArrow(this.shapes.get(edgeKey(edge)), ...this.ends(edge), edge.bend);
    }
  }

  // Draws the unfinished arrow that follows the pointer. A call without arguments removes it.
  draft(source, position) {
    this.svg.querySelector(".draft")?.remove();
    this.mark("aimed", position && this.nodeAt(position));
    if (source) this.svg.append(arrowShape({ class: "edge draft" }, this.nodes.get(source), { position }, 0));
  }
}
