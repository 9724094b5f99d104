import { element } from "./dom.js";

const [width, height] = [360, 190];
const plot = { left: 46, right: width - 16, top: 8, bottom: height - 36 };
const places = { hardware: "on the GPU", software: "on a software adapter", cpu: "on the CPU" };
const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

/** One operation's rate against the batch size, beside Go's. Both axes are logarithmic. */
export class Chart {
  /** @type {{batch: number, rate: number}[]} */
  points = [];
  figure = element("figure");

  /**
   * @param {Element} parent
   * @param {{op: string, device: DeviceType, goRate: number}} about
   */
  constructor(parent, about) {
    this.about = about;
    parent.append(this.figure);
    this.draw();
  }

  /** @param {{batch: number, rate: number}} point */
  add(point) {
    this.points.push(point);
    this.draw();
  }

  draw() {
    const { op, device, goRate } = this.about;
    const best = this.points.toSorted((a, b) => a.rate - b.rate).at(-1);
    const ours = element("p", `pkgpu ${places[device]}: `);
    const title = element("h3", element("code", op));
    if (best) {
      ours.append(element("b", `${short(best.rate)}/s`));
      title.append(element("span", `${short(best.rate / goRate)} times Go's rate`));
    }
    const theirs = element("p", "Go's own packages: ", element("b", `${short(goRate)}/s`));
    theirs.className = "peer";
    this.figure.replaceChildren(element("figcaption", title, ours, theirs), this.drawing());
  }

  drawing() {
    const { points, about: { goRate } } = this;
    const rates = [goRate, ...points.map(p => p.rate)];
    const x = axis(4, [1, 64, ...points.map(p => p.batch)], plot.left, plot.right);
    const y = axis(10, rates, plot.bottom, plot.top);
    const labels = points.map(p => `${short(p.rate)} a second with ${p.batch}`);
    /** @type {(kind: string, rate: number) => SVGElement} */
    const level = (kind, rate) => shape("line", { class: kind, x1: plot.left, x2: plot.right, y1: y.at(rate), y2: y.at(rate) });

    return shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `Operations by batch size: ${labels.join(", ")}` },
      ...y.ticks.map(rate => level("grid", rate)),
      ...y.ticks.map(rate => shape("text", { x: plot.left - 8, y: y.at(rate) + 4, "text-anchor": "end" }, short(rate))),
      ...x.ticks.map(batch => shape("text", { x: x.at(batch), y: plot.bottom + 16, "text-anchor": "middle" }, batch < 1024 ? `${batch}` : `${batch / 1024}K`)),
      shape("text", { x: (plot.left + plot.right) / 2, y: height - 3, "text-anchor": "middle" }, "operations a second, by items in a batch"),
      level("peer", goRate),
      shape("polyline", { points: points.map(p => `${x.at(p.batch)},${y.at(p.rate)}`).join(" ") }),
      ...points.map((p, i) => shape("circle", { cx: x.at(p.batch), cy: y.at(p.rate), r: 3.5 }, shape("title", {}, labels[i]))));
  }
}

/**
 * Returns an axis that spans whole powers of a base, and holds the values.
 * @param {number} base
 * @param {number[]} values
 * @param {number} from where it begins in the drawing
 * @param {number} to
 */
function axis(base, values, from, to) {
  /** @param {number} value */
  const power = value => Math.log2(value) / Math.log2(base);
  const low = Math.floor(power(Math.min(...values)));
  const span = Math.max(1, Math.ceil(power(Math.max(...values))) - low);
  return {
    ticks: Array.from({ length: span + 1 }, (_, i) => base ** (low + i)),
    at: (/** @type {number} */ value) => from + ((to - from) * (power(value) - low)) / span,
  };
}

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {...(Node | string)} children
 */
function shape(tag, attributes, ...children) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}
