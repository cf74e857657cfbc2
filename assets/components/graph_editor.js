// The graph editor. It is served as one module, after its canvas, gestures and panel parts.
//
// Python owns the graph and the undo history. Each edit is numbered, shown at once, and sent again
// until Python acknowledges it, so that neither quick edits nor a restarting server lose one.

const RESEND_MS = 2000;
const MAX_ZOOM = 8;

// Guesses the scene that Python will send after an edit, so that the edit shows at once.
function preview({ nodes, edges, legend }, { do: action, ...edit }) {
  const sized = (name) => {
    const lines = name.match(/.{1,22}/gu);
    const half_width = Math.max(RADIUS, 5.7 * lines[0].length + 12);
    const half_height = Math.max(RADIUS, (NAME_LINE * lines.length) / 2 + 12);
    return { name, lines, half_width, half_height, aside: half_width, below: half_height };
  };
  if (action === "add") {
    const blank = { role: "other", treatment: "none", hidden: false, value: 0, description: "", caption: [] };
    nodes = [...nodes, { ...blank, ...sized(edit.name), position: edit.position }];
  } else if (action === "change") {
    const { node: old, name = old, ...changes } = edit;
    const follow = (end) => (end === old ? name : end);
    nodes = nodes.map((node) => (node.name === old ? { ...node, ...changes, ...(name !== old && sized(name)) } : node));
    edges = edges.map((edge) => ({ ...edge, source: follow(edge.source), target: follow(edge.target) }));
  } else if (action === "delete") {
    nodes = nodes.filter(({ name }) => name !== edit.node);
  } else if (action === "connect") {
    edges = [...edges.filter((edge) => edgeKey(edge) !== edgeKey(edit)), { ...edit, bend: 0 }];
  } else if (action === "disconnect") {
    edges = edges.filter((edge) => edgeKey(edge) !== edgeKey(edit));
  } else if (action === "clear") {
    nodes = [];
  }
  const names = new Set(nodes.map(({ name }) => name));
  return { nodes, legend, edges: edges.filter(({ source, target }) => names.has(source) && names.has(target)) };
}

class Editor {
  constructor(root, isPicture) {
    Object.assign(this, { root, client: String(Math.random()), count: 0, pending: [] });
    root.classList.toggle("picture", isPicture);
    this.canvas = new Canvas(root.querySelector("svg"), isPicture);
    if (isPicture) return;
    this.panel = new Panel(this, root.querySelector(".panel"));
    watchPointer(this);
    watchKeys(this, root);
    for (const button of root.querySelectorAll("[data-do]")) button.onclick = () => this[button.dataset.do]();
  }

  receive(data, transmit) {
    Object.assign(this, { data, transmit });
    for (const state of ["open", "closed"]) this.root.style.setProperty(`--${state}`, data.colours[state]);
    const { client, count, refusal } = data.receipt;
    if (client === this.client && this.pending[0]?.number <= count) {
      this.pending = this.pending.filter(({ number }) => number > count);
      if (refusal) this.notice = refusal;
    }
    this.render();
  }

  send(edit) {
    this.notice = this.arrowFrom = undefined;
    this.pending.push({ number: ++this.count, edit });
    this.flush();
    this.render();
  }

  flush() {
    clearTimeout(this.timer);
    if (!this.pending.length || !this.root.isConnected) return;
    this.transmit("edits", { client: this.client, edits: [...this.pending] });
    this.timer = setTimeout(() => {
      if (this.pending.length) this.tell("Waiting for SDA Lab to save your last change…", true);
      this.flush();
    }, RESEND_MS);
  }

  // Drawing waits while a pointer is pressed, because it would replace the element that the pointer holds.
  hold(held) {
    this.held = held;
    this.render();
  }

  render() {
    if (this.held) return;
    const { root, canvas, data, pending } = this;
    if (this.notice?.waiting && !pending.length) this.notice = undefined;
    const scene = pending.reduce((soFar, { edit }) => preview(soFar, edit), data.scene);
    const cycle = this.notice?.cycle ?? [];
    const signature = JSON.stringify([scene, cycle]);
    if (signature !== this.drawn) canvas.draw(scene, cycle);
    this.drawn = signature;
    if (!this.panel) return;

    if (!canvas.shapes.has(this.selected)) this.selected = undefined;
    if (!canvas.nodes.has(this.arrowFrom)) this.arrowFrom = undefined;
    canvas.mark("selected", this.selected);
    this.panel.show(scene, this.selected);
    const prompt = this.arrowFrom && `Now choose the node that ${this.arrowFrom} causes.`;
    const notice = root.querySelector(".notice");
    const message = prompt ?? this.notice?.message ?? "";
    if (notice.textContent !== message) notice.textContent = message;
    notice.classList.toggle("calm", Boolean(prompt || this.notice?.waiting));
    root.querySelectorAll(".legend span").forEach((entry, index) => (entry.textContent = scene.legend[index]));
    root.querySelector(".empty").hidden = scene.nodes.length > 0;
    root.ariaBusy = String(pending.length > 0);
    const usable = {
      undo: data.can_undo || pending.length,
      redo: data.can_redo,
      tidy: scene.nodes.length,
      clear: scene.nodes.length,
      zoomOut: canvas.zoom > 1,
      zoomIn: canvas.zoom < MAX_ZOOM,
    };
    for (const [name, can] of Object.entries(usable)) root.querySelector(`[data-do=${name}]`).disabled = !can;
  }

  tell(message, waiting = false) {
    this.notice = { message, waiting };
    this.render();
  }

  select(key) {
    this.selected = key;
    this.notice = this.arrowFrom = undefined;
    this.canvas.draft();
    this.render();
  }

  add(position = this.canvas.freeSpot()) {
    let number = 1;
    while (this.canvas.nodes.has(`n${number}`)) number++;
    this.send({ do: "add", name: `n${number}`, position });
    this.rename(`n${number}`);
  }

  rename(name = this.selected) {
    this.select(name);
    this.panel.fields.name.focus({ preventScroll: true });
    this.panel.fields.name.select();
  }

  change(node, changes) {
    if (!this.canvas.nodes.has(node)) return;
    if ("name" in changes) {
      // The name is checked here as well as in Python, because the next edits will already use it.
      const name = changes.name.normalize().trim().replace(/\s+/g, " ");
      if (name === node) return this.render();
      if (!name) return this.tell("A node needs a name.");
      if (this.canvas.nodes.has(name)) return this.tell(`There is already a node named ${name}.`);
      if (this.selected === node) this.selected = name;
      changes = { name };
    }
    this.send({ do: "change", node, ...changes });
  }

  remove(key = this.selected) {
    const [source, target] = key.split("\n");
    this.send(target ? { do: "disconnect", source, target } : { do: "delete", node: key });
    this.canvas.focus();
  }

  startArrow(source) {
    this.select(source);
    this.arrowFrom = source;
    this.render();
  }

  finishArrow(source, target) {
    this.select(source);
    if (target && target !== source) this.send({ do: "connect", source, target });
  }

  connect() {
    const { value } = this.panel.fields.target;
    if (value) this.finishArrow(this.selected, value);
    else this.startArrow(this.selected);
  }

  undo() { this.send({ do: "undo" }); }
  redo() { this.send({ do: "redo" }); }
  tidy() { this.send({ do: "tidy" }); }
  clear() { this.send({ do: "clear" }); }
  zoomIn() { this.zoomBy(Math.SQRT2); }
  zoomOut() { this.zoomBy(Math.SQRT1_2); }

  zoomBy(factor) {
    const zoom = this.canvas.zoom * factor;
    this.canvas.setZoom(zoom < 1.01 ? 1 : zoom);
    this.render();
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".editor");
  root.editor ??= new Editor(root, data.picture);
  root.editor.receive(data, setTriggerValue);
}
