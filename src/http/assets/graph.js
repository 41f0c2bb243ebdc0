// Draws the dependency graph on a canvas, which stays quick with thousands of resources.

import { byId, counted } from "./dom.js";
import { colourOf } from "./groups.js";
import { layOut, NODE } from "./layout.js";

const COLOURS = ["mapped", "folded", "skipped", "aside", "accent", "text", "muted", "line", "card"];
/** Below this scale, text cannot be read and resources are plain blocks. */
const READABLE = 0.45;
/** Below this one, lines are only a haze that is slow to draw. */
const TRACEABLE = 0.1;
const MOVES = { ArrowLeft: [60, 0], ArrowRight: [-60, 0], ArrowUp: [0, 60], ArrowDown: [0, -60] };

export class Graph {
  #canvas = byId("graph");
  #context = this.#canvas.getContext("2d");
  #layout = layOut([], 1);
  #view = { x: 0, y: 0, scale: 1 };
  #colours = {};
  #caption = "";
  #chosen;
  #frame;

  constructor(onChoose) {
    const canvas = this.#canvas;
    let dragged = 0;
    canvas.onpointerdown = ({ pointerId }) => {
      dragged = 0;
      canvas.setPointerCapture(pointerId);
    };
    canvas.onpointermove = (event) => {
      if (canvas.hasPointerCapture(event.pointerId)) {
        dragged += Math.hypot(event.movementX, event.movementY);
        this.#move(event.movementX, event.movementY);
      } else {
        canvas.title = this.#resourceAt(event)?.address ?? "";
        canvas.style.cursor = canvas.title ? "pointer" : "";
      }
    };
    canvas.onclick = (event) => {
      const resource = dragged < 5 && this.#resourceAt(event);
      if (resource) onChoose(resource);
    };
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.#zoom(Math.exp(-event.deltaY / 300), event.offsetX, event.offsetY);
    };
    const actions = {
      "+": () => this.#zoom(1.5),
      "=": () => this.#zoom(1.5),
      "-": () => this.#zoom(1 / 1.5),
      0: () => this.#fit(this.#layout.whole),
    };
    canvas.onkeydown = (event) => {
      const action =
        event.key in MOVES ? () => this.#move(...MOVES[event.key]) : actions[event.key];
      if (!action || event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      action();
    };
    byId("zoom-in").onclick = actions["+"];
    byId("zoom-out").onclick = actions["-"];
    byId("zoom-fit").onclick = actions[0];
    new ResizeObserver(actions[0]).observe(canvas);
    this.recolour();
  }

  show({ resources }) {
    this.#layout = layOut(resources, this.#canvas.clientWidth / this.#canvas.clientHeight);
    this.#chosen = undefined;
    const links = resources.reduce((sum, { needs }) => sum + needs.size, 0);
    this.#caption = `${counted(resources.length, "resource")}, ${counted(links, "link")}`;
    this.#canvas.ariaLabel = `A graph of ${this.#caption}. The chosen resource's pane lists its links as text.`;
    this.#fit(this.#layout.whole);
  }

  choose(resource) {
    this.#chosen = resource;
    if (!resource) {
      byId("graph-caption").textContent = this.#caption;
      this.#redraw();
      return;
    }
    byId("graph-caption").textContent =
      `${resource.address}: ${resource.reason ?? resource.outcome}`;
    const place = this.#layout.places.get(resource);
    if (this.#view.scale < READABLE || !overlap(place, this.#inSight())) this.#fit(place.box);
    if (this.#view.scale < READABLE) this.#fit(place);
    this.#redraw();
  }

  /**
   * A canvas cannot read `light-dark()`, so each colour goes through a property that resolves it.
   */
  recolour() {
    for (const name of COLOURS) {
      this.#canvas.style.color = `var(--${name})`;
      this.#colours[name] = getComputedStyle(this.#canvas).color;
    }
    this.#redraw();
  }

  #fit({ x, y, width, height }) {
    const { clientWidth, clientHeight } = this.#canvas;
    if (clientWidth === 0) return;
    const scale = Math.min(1, (clientWidth - 24) / width, (clientHeight - 24) / height);
    this.#view = {
      scale,
      x: clientWidth / 2 - (x + width / 2) * scale,
      y: clientHeight / 2 - (y + height / 2) * scale,
    };
    this.#redraw();
  }

  #move(across, down) {
    this.#view.x += across;
    this.#view.y += down;
    this.#redraw();
  }

  #zoom(by, aroundX = this.#canvas.clientWidth / 2, aroundY = this.#canvas.clientHeight / 2) {
    const { x, y, scale } = this.#view;
    const factor = Math.min(2, Math.max(0.005, scale * by)) / scale;
    this.#view = {
      scale: scale * factor,
      x: aroundX + (x - aroundX) * factor,
      y: aroundY + (y - aroundY) * factor,
    };
    this.#redraw();
  }

  #inSight() {
    const { x, y, scale } = this.#view;
    return {
      x: -x / scale,
      y: -y / scale,
      width: this.#canvas.clientWidth / scale,
      height: this.#canvas.clientHeight / scale,
    };
  }

  #resourceAt({ offsetX, offsetY }) {
    const { x, y, scale } = this.#view;
    const point = { x: (offsetX - x) / scale, y: (offsetY - y) / scale, width: 0, height: 0 };
    for (const [resource, place] of this.#layout.places) if (overlap(place, point)) return resource;
    return undefined;
  }

  #redraw() {
    cancelAnimationFrame(this.#frame);
    this.#frame = requestAnimationFrame(() => this.#draw());
  }

  #draw() {
    const [canvas, context, colours, { x, y, scale }] = [
      this.#canvas,
      this.#context,
      this.#colours,
      this.#view,
    ];
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    context.scale(devicePixelRatio, devicePixelRatio);
    context.transform(scale, 0, 0, scale, x, y);
    const sight = this.#inSight();
    const isReadable = scale >= READABLE;

    context.font = "600 12px system-ui, sans-serif";
    context.lineWidth = 1 / scale;
    for (const box of this.#layout.boxes.filter((box) => overlap(box, sight))) {
      this.#plate(box, 10, colours.card, colours.line);
      if (isReadable) this.#label(box.title, box.x + 16, box.y + 22, box.width - 32, colours.muted);
    }
    const visible = [...this.#layout.places].filter(([, place]) => overlap(place.box, sight));
    context.strokeStyle = colours.muted;
    context.globalAlpha = this.#chosen ? 0.25 : 0.5;
    for (const [resource, { box }] of scale < TRACEABLE ? [] : visible) {
      // With many modules, the lines between them would hide all else. The chosen resource still
      // shows its own.
      const isDrawn = (other) =>
        this.#layout.boxes.length <= 20 || this.#layout.places.get(other).box === box;
      for (const other of resource.needs) if (isDrawn(other)) this.#line(other, resource);
    }
    context.globalAlpha = 1;
    if (this.#chosen) {
      context.strokeStyle = colours.accent;
      context.lineWidth = 2 / scale;
      for (const other of this.#chosen.needs) this.#line(other, this.#chosen);
      for (const other of this.#chosen.neededBy) this.#line(this.#chosen, other);
    }
    context.setLineDash([]);
    for (const [resource, place] of visible)
      if (overlap(place, sight)) this.#node(resource, place, isReadable);
  }

  #line(needed, user) {
    const [context, from, to] = [
      this.#context,
      this.#layout.places.get(needed),
      this.#layout.places.get(user),
    ];
    const [startX, startY, endY] = [
      from.x + NODE.width,
      from.y + NODE.height / 2,
      to.y + NODE.height / 2,
    ];
    const bend = Math.max(30, Math.abs(to.x - startX) / 3);
    context.setLineDash(user.outcome === "mapped" || this.#view.scale < READABLE ? [] : [5, 4]);
    context.beginPath();
    context.moveTo(startX, startY);
    context.bezierCurveTo(startX + bend, startY, to.x - bend, endY, to.x, endY);
    context.stroke();
  }

  #node(resource, place, isReadable) {
    const [context, colours, { x, y, width, height }] = [this.#context, this.#colours, place];
    const isChosen = resource === this.#chosen;
    if (!isReadable) {
      context.fillStyle = colours[isChosen ? "accent" : colourOf(resource)];
      context.fillRect(x, y, width, height);
      return;
    }
    context.lineWidth = isChosen ? 3 : 1;
    this.#plate(place, 6, colours.card, colours[isChosen ? "accent" : colourOf(resource)]);
    context.globalAlpha = 0.12;
    context.fillStyle = colours[colourOf(resource)];
    context.fill();
    context.globalAlpha = 1;
    context.font = "10px system-ui, sans-serif";
    this.#label(
      resource.type.replace(/^aws_/, ""),
      x + 8,
      y + 14,
      width - 16,
      colours[colourOf(resource)],
    );
    context.font = "600 12px system-ui, sans-serif";
    this.#label(
      resource.name.slice(resource.type.length + 1),
      x + 8,
      y + 29,
      width - 16,
      colours.text,
    );
  }

  #plate({ x, y, width, height }, radius, fill, edge) {
    const context = Object.assign(this.#context, { fillStyle: fill, strokeStyle: edge });
    context.beginPath();
    context.roundRect(x, y, width, height, radius);
    context.fill();
    context.stroke();
  }

  #label(text, x, y, room, colour) {
    const fits = Math.floor((text.length * room) / this.#context.measureText(text).width);
    this.#context.fillStyle = colour;
    this.#context.fillText(fits < text.length ? `${text.slice(0, fits - 1)}…` : text, x, y, room);
  }
}

function overlap(a, b) {
  return (
    a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height
  );
}
