// The review screen. Python owns the answers, and sends the next few pictures ahead so that none is waited for.
// Each action is sent again until Python acknowledges it, so that neither quick answers nor a restart lose one.

const RESEND_MS = 2500;
// A second click sooner than this is the other half of a double click, and not meant for the next picture.
const DOUBLE_CLICK_MS = 250;
const SMALL_SIDE = 64;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function picture(image, source) {
  image.onload = () => image.classList.toggle("small", image.naturalWidth <= SMALL_SIDE);
  if (image.getAttribute("src") !== source) image.src = source;
  return image;
}

class Review {
  constructor(root) {
    Object.assign(this, { root, pending: [], history: [], selected: new Set(), pages: {}, clicked: 0 });
    this.find = (selector) => root.querySelector(selector);
    for (const button of root.querySelectorAll("[data-do]")) button.onclick = () => this[button.dataset.do]();
    this.find("form").onsubmit = (event) => {
      event.preventDefault();
      const input = this.find("input");
      if (input.value.trim()) this.answer(input.value.trim());
      input.value = "";
      input.blur();
    };
    const listening = new AbortController();
    const listen = (name, act) =>
      addEventListener(name, (event) => (root.isConnected ? act(event) : listening.abort()), {
        capture: name === "keydown",
        signal: listening.signal,
      });
    listen("keydown", (event) => this.press(event));
    // Once the target is set, its box gives the keyboard back. Otherwise the next answer would be typed into it.
    const leaveTarget = () => document.activeElement.closest(".st-key-review_target") && document.activeElement.blur();
    listen("keyup", (event) => event.key === "Enter" && leaveTarget());
    listen("click", (event) => event.detail && event.target.closest(".st-key-review_target button") && leaveTarget());
    // Another tab may have answered meanwhile.
    listen("focus", () => this.send({ do: "look" }));
  }

  receive(data, transmit) {
    Object.assign(this, { data, transmit });
    this.pending = this.pending.filter(({ id }) => !data.done.includes(id));
    this.isWaiting = false;
    this.render();
  }

  send(action) {
    const id = Math.random().toString(36).slice(2);
    this.pending.push({ id, ...action });
    this.flush();
    return id;
  }

  flush() {
    clearTimeout(this.timer);
    if (!this.pending.length || !this.root.isConnected) return;
    const zoomed = this.find("dialog").open ? this.current.row : null;
    this.transmit("actions", { actions: [...this.pending], pages: { ...this.pages }, zoomed });
    this.timer = setTimeout(() => {
      this.isWaiting = this.pending.some((action) => action.do !== "look");
      this.render();
      this.flush();
    }, RESEND_MS);
  }

  press(event) {
    const target = event.composedPath()[0];
    const isTyping = target.matches?.("input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable]");
    // Streamlit cannot see into this component, so it would take a typed C or R for its own shortcut.
    if (isTyping && this.root.contains(target)) event.stopPropagation();
    if (isTyping || event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    // Enter belongs to whichever control was reached with the keyboard.
    if (key === "enter" && target.matches?.(":is(button, a, summary):focus-visible")) {
      if (event.repeat) event.preventDefault();
      return;
    }
    const choice = this.data.choices.find((one) => one.key === key);
    const others = { enter: () => this.confirm(), backspace: () => this.undo(), z: () => this.zoom() };
    const act = choice ? () => this.answer(choice.label) : others[key];
    if (!act) return;
    event.preventDefault();
    event.stopPropagation();
    if (!event.repeat) act();
  }

  get shown() {
    if (!this.data.grid) return this.current ? [this.current] : [];
    return this.data.grid.flatMap(({ pictures }) => pictures).filter(({ row }) => this.selected.has(row));
  }

  get canConfirm() {
    return !this.data.is_proving || Boolean(this.data.grid);
  }

  answer(label) {
    this.record(this.shown.map(({ row }) => [row, label]));
  }

  confirm() {
    if (this.canConfirm) this.record(this.shown.filter((one) => "said" in one).map(({ row, said }) => [row, said]));
  }

  record(labels) {
    if (!labels.length) return;
    const [first] = this.shown;
    const id = this.send({ do: "answer", labels, were_asked: !this.data.grid });
    this.history.push({ id, picture: first, text: this.describe(first.file, labels.map(([, label]) => label), labels.length) });
    this.history.splice(0, this.history.length - 100);
    this.current = undefined;
    this.selected.clear();
    this.find("dialog").close();
    this.render();
  }

  describe(file, labels, count) {
    const titles = [...new Set(labels)].map((one) => this.data.choices.find(({ label }) => label === one)?.title ?? one);
    const what = count > 1 ? `${count} pictures` : file;
    return `Recorded ${titles.length > 1 ? "the classes" : `“${titles[0]}”`} for ${what}.`;
  }

  // The steps that Python has, as the pending actions will leave them.
  get steps() {
    const known = this.data.steps.map(({ id, file, labels, count }) => ({ id, count, text: this.describe(file, labels, count) }));
    const undone = this.pending.map(({ step }) => step);
    const all = [...known, ...this.pending.filter((action) => action.do === "answer")];
    return all.filter(({ id }) => !undone.includes(id)).map((step) => this.history.find(({ id }) => id === step.id) ?? step);
  }

  undo() {
    const last = this.steps.at(-1);
    // A step from elsewhere may be a whole table of answers, which one slip must not erase.
    if (!last || (last.count > 1 && !confirm(`Take back ${last.count} answers?`))) return;
    this.find("dialog").close();
    this.send({ do: "undo", step: last.id });
    this.current = last.picture?.is_asked ? last.picture : undefined;
    this.render();
  }

  zoom() {
    const dialog = this.find("dialog");
    if (dialog.open || !this.current) return dialog.close();
    dialog.showModal();
    this.send({ do: "look" });
    this.render();
  }

  render() {
    const { data, find } = this;
    // A picture stays until it is answered, here or in another tab, whatever the model has learnt meanwhile.
    const isSettled = !data.queue.length || data.steps.some(({ file }) => file === this.current?.file);
    if (data.grid || (isSettled && !this.pending.length)) this.current = undefined;
    const undone = this.pending.map(({ step }) => step);
    const answered = this.pending.flatMap(({ id, labels = [] }) => (undone.includes(id) ? [] : labels.map(([row]) => row)));
    if (!this.pending.some((action) => action.do === "undo")) this.current ??= data.queue.find(({ row }) => !answered.includes(row));
    const { current, shown } = this;

    this.root.ariaBusy = String(this.pending.length > 0);
    find(".one").hidden = !current && !data.queue.length;
    find(".frame").style.visibility = current ? "" : "hidden";
    find("figcaption").textContent = current?.file ?? "…";
    if (current) {
      picture(find(".frame img"), current.source);
      const enlarged = data.zoomed?.row === current.row ? data.zoomed : current;
      if (find("dialog").open) picture(find("dialog img"), enlarged.source);
    }
    find(".question").textContent = data.grid ? `${data.question} ${shown.length} selected.` : data.question;
    find(".answers").hidden = find("form").hidden = !data.grid && find(".one").hidden;
    this.drawChoices();
    if (data.grid) this.drawGrid();
    find(".grid").hidden = !data.grid;

    const last = this.steps.at(-1);
    find(".last").hidden = !last;
    find(".last p").textContent = last?.text ?? "";
    find(".last img").hidden = !last?.picture;
    if (last?.picture) picture(find(".last img"), last.picture.source);
    const notice = this.isWaiting ? "Waiting for SDA Lab to save your last answers…" : data.refusal;
    Object.assign(find(".notice"), { textContent: notice, hidden: !notice });
  }

  // Buttons are made again only when they change, so that none is replaced in the middle of a click.
  redraw(selector, content, make) {
    const part = this.find(selector);
    if (part.drawn !== (part.drawn = JSON.stringify(content))) part.replaceChildren(...make());
  }

  drawChoices() {
    const { choices, grid } = this.data;
    const button = (key, title, act) => {
      const onclick = (event) => {
        if (event.detail) event.currentTarget.blur();
        if (event.timeStamp - this.clicked > DOUBLE_CLICK_MS) act();
        this.clicked = event.timeStamp;
      };
      return element("button", { type: "button", onclick }, key ? element("kbd", {}, key) : "", element("span", {}, title));
    };
    this.redraw(".answers", choices, () => [
      ...choices.map(({ key, title, label }) => button(key.toUpperCase(), title, () => this.answer(label))),
      Object.assign(button("Enter", "", () => this.confirm()), { className: "confirm" }),
    ]);
    const said = this.canConfirm && choices.find(({ label }) => label === this.current?.said);
    this.find(".confirm").hidden = !said && !grid;
    this.find(".confirm span").textContent = grid ? "They are right" : said ? `Yes, it is “${said.title}”` : "";
    for (const one of this.find(".answers").children) one.disabled = !this.shown.length;
  }

  drawGrid() {
    const action = (title, onclick, disabled = false) => element("button", { type: "button", onclick, disabled }, title);
    const select = (event, pictures, isOn) => {
      if (event.detail) event.currentTarget.blur();
      for (const { row } of pictures) this.selected[isOn ? "add" : "delete"](row);
      this.render();
    };
    const tile = (one, place, pictures) => {
      const onclick = (event) => {
        const from = event.shiftKey && pictures.includes(this.anchor) ? pictures.indexOf(this.anchor) : place;
        this.anchor = one;
        select(event, pictures.slice(Math.min(from, place), Math.max(from, place) + 1), !this.selected.has(one.row));
      };
      const properties = { type: "button", title: one.file, value: one.row, className: one.is_answered ? "answered" : "", onclick };
      return element("button", properties, picture(element("img", { alt: one.file }), one.source));
    };
    const line = ({ title, count, page, pages, pictures }) => {
      const turn = (to) => () => {
        this.pages[title] = to;
        this.send({ do: "look" });
      };
      const all = (event) => select(event, pictures, !pictures.every(({ row }) => this.selected.has(row)));
      const controls = [action("Select these", all), action("Earlier", turn(page - 1), !page), action("More", turn(page + 1), page + 1 >= pages)];
      const header = element("header", {}, element("b", {}, `${title}: ${count.toLocaleString("en")}`), ...(count ? controls : []));
      return element("div", {}, header, element("div", { className: "tiles" }, ...pictures.map(tile)));
    };
    this.redraw(".grid", this.data.grid, () => this.data.grid.map(line));
    for (const one of this.root.querySelectorAll(".tiles button")) one.ariaPressed = String(this.selected.has(Number(one.value)));
  }
}

export default function ({ data, parentElement, setTriggerValue }) {
  const root = parentElement.querySelector(".review");
  root.review ??= new Review(root);
  root.review.receive(data, setTriggerValue);
}
