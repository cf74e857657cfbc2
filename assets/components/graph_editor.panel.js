// The form under the canvas. It shows the selected node or arrow, and can make every edit without a pointer.

function setOptions(select, options) {
  const signature = JSON.stringify(options);
  if (select.dataset.signature === signature) return;
  const kept = select.value;
  select.replaceChildren(...options.map(([value, text]) => new Option(text, value)));
  select.dataset.signature = signature;
  if (options.some(([value]) => value === kept)) select.value = kept;
}

class Panel {
  constructor(editor, element) {
    this.element = element;
    this.fields = Object.fromEntries([...element.querySelectorAll("[name]")].map((field) => [field.name, field]));
    element.addEventListener("input", ({ target }) => (this.typing = target.matches("input") ? target : undefined));
    element.addEventListener("change", ({ target }) => {
      this.typing = undefined;
      if (target.name === "selected") editor.select(target.value || undefined);
      else if (target.name === "hidden") editor.change(this.shown, { hidden: target.checked });
      else if (target.name === "selects") editor.change(this.shown, { selected: target.checked });
      else if (target.name === "mark") editor.change(this.shown, { mark: target.value || null });
      else if (target.name === "value") editor.change(this.shown, { value: target.valueAsNumber || 0 });
      else if (target.name !== "target") editor.change(this.shown, { [target.name]: target.value });
    });
    element.addEventListener("keydown", ({ key, target }) => {
      if (!target.matches("input") || !["Enter", "Escape"].includes(key)) return;
      if (key === "Escape") target.value = this.node[target.name];
      this.typing = undefined;
      target.blur(); // Leaving the field commits what was typed.
      editor.canvas.focus(editor.selected);
    });
  }

  show(scene, selected) {
    const { fields } = this;
    const node = scene.nodes.find(({ name }) => name === selected);
    if (selected !== this.shown) this.typing = undefined;
    Object.assign(this, { node, shown: selected });
    setOptions(fields.selected, [
      ["", "nothing"],
      ...scene.nodes.map(({ name }) => [name, name]),
      ...scene.edges.map((edge) => [edgeKey(edge), `${edge.source} → ${edge.target}`]),
    ]);
    fields.selected.value = selected ?? "";

    const kinds = node ? ["node", node.treatment] : [selected ? "edge" : "nothing"];
    for (const part of this.element.querySelectorAll("[data-for]")) {
      part.hidden = !part.dataset.for.split(" ").some((kind) => kinds.includes(kind));
    }
    if (!node) return;
    for (const name of ["name", "role", "treatment", "value", "description"]) {
      const field = fields[name];
      if (field !== this.typing && field.value !== String(node[name])) field.value = node[name];
    }
    fields.mark.value = node.mark ?? "";
    fields.hidden.checked = node.hidden;
    fields.selects.checked = Boolean(node.selected);
    const taken = [selected, ...scene.edges.filter(({ source }) => source === selected).map(({ target }) => target)];
    const others = scene.nodes.filter(({ name }) => !taken.includes(name));
    setOptions(fields.target, [["", "choose a node"], ...others.map(({ name }) => [name, name])]);
  }
}
