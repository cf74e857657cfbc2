// Draws a scene (see core/causal/pictures.py) as SVG. Names only ever become text nodes or attribute values.

const RADIUS = 30;
const FRAME = { left: 0, top: 0, right: 760, bottom: 400 };

function shape(tag, attributes = {}, ...children) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.append(...children);
  return element;
}

const classes = (...names) => names.filter(Boolean).join(" ");
// One string identifies a node or an arrow. A line break can separate an arrow's ends, because no name holds one.
const edgeKey = ({ source, target }) => `${source}\n${target}`;

function direction([x, y], [toX, toY]) {
  const length = Math.hypot(toX - x, toY - y);
  return length ? [(toX - x) / length, (toY - y) / length] : [1, 0];
}

function rim(node, towards) {
  if (!node.half_width) return node.position;
  const [dx, dy] = direction(node.position, towards);
  const parts = [Math.abs(dx) / (node.half_width + 5), Math.abs(dy) / (RADIUS + 5)];
  const isCircle = node.treatment === "none" && node.half_width === RADIUS;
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
      y: -RADIUS - margin,
      width: 2 * (node.half_width + margin),
      height: 2 * (RADIUS + margin),
      rx: (node.treatment === "none" ? RADIUS : 3) + margin,
    });
  const handle = shape(
    "g",
    { class: "handle", transform: `translate(${node.half_width + 10} ${-RADIUS + 6})` },
    shape("title", {}, "Drag to another node to draw an arrow"),
    shape("circle", { class: "reach", r: 22 }),
    shape("circle", { class: "dot", r: 13 }),
    shape("path", { d: "M-7 0H6M1 -5L6 0L1 5" }),
  );
  const caption = isPicture ? [] : node.caption;
  const facts = [node.name, node.role, node.hidden ? "hidden" : "observed", ...caption.filter((l) => l !== node.role)];
  const group = shape(
    "g",
    {
      class: classes("node", node.treatment, node.hidden && "unobserved", node.advised && "advised", inCycle && "cycle"),
      transform: `translate(${node.position})`,
      "data-key": node.name,
      "aria-label": facts.join(", "),
      ...(isPicture ? {} : { tabindex: 0, role: "button" }),
    },
    shape("title", {}, node.name),
    box("halo", 8),
    box("body", 0),
    shape("text", { y: 6.5 }, node.shown),
    ...caption.map((line, index) => shape("text", { class: "caption", y: RADIUS + 25 + 18 * index }, line)),
    handle,
  );
  if (node.colour) group.style.setProperty("--role", node.colour);
  return group;
}

class Canvas {
  constructor(svg, isPicture) {
    Object.assign(this, { svg, isPicture, zoom: 1 });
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
        "aria-label": classes(`arrow from ${edge.source} to ${edge.target}`, edge.fade),
        ...(this.isPicture ? {} : { tabindex: -1, role: "button" }),
      };
      this.shapes.set(edgeKey(edge), arrowShape(attributes, ...this.ends(edge), edge.bend));
    }
    for (const node of scene.nodes) {
      this.shapes.set(node.name, nodeShape(node, cycle.includes(node.name), this.isPicture));
    }
    this.svg.replaceChildren(...this.shapes.values());
    const refused = this.ends({ source: cycle[0], target: cycle[1] });
    if (refused.every(Boolean)) this.svg.append(arrowShape({ class: "edge refused cycle" }, ...refused, 70));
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
    const aside = (node) => Math.max(node.half_width + 14, tight ? 0 : 4 * (node.caption[0]?.length ?? 0));
    const left = edge(Math.min, "left", (node) => node.position[0] - aside(node));
    const right = edge(Math.max, "right", (node) => node.position[0] + aside(node) + 14);
    const top = edge(Math.min, "top", (node) => node.position[1] - 48);
    const bottom = edge(Math.max, "bottom", (node) => node.position[1] + 48 + (tight ? 0 : 18 * node.caption.length));
    this.svg.setAttribute("viewBox", `${left} ${top} ${right - left} ${bottom - top}`);
  }

  focus(key) {
    (this.shapes.get(key) ?? this.svg.parentElement).focus({ preventScroll: true });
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
    const covers = ({ position, half_width }) =>
      Math.abs(x - position[0]) < half_width + 12 && Math.abs(y - position[1]) < RADIUS + 12;
    return [...this.nodes.values()].findLast(covers)?.name;
  }

  freeSpot() {
    const isFree = ([x, y]) =>
      [...this.nodes.values()].every(
        ({ position, half_width }) => Math.abs(x - position[0]) > half_width + 60 || Math.abs(y - position[1]) > 105,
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
