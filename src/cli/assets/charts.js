// The charts of the page and the report, as SVG.
"use strict";

const CHART = { width: 500, height: 290, left: 78, right: 20, top: 12, bottom: 50 };

// The axes of a trade-off curve that count rows, in words.
const COUNTED_AXES = {
  missed: (name) => `${name} missed`,
  false_alarms: (name, isBinary) => (isBinary ? "false alarms" : `wrongly called ${name}`),
};
const OTHER_AXES = { over: "average overshoot", under: "average shortfall" };

// The far ends of a curve are of no use to anyone, and would squeeze the rest into a corner.
const REACH_BEYOND_MARKS = 2.5;
const FEWEST_TRIALS_DRAWN = 5;

function shape(tag, attributes, text) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  return node;
}

// Round ticks that cover `values`, and the map from a value to a position between `from` and `to`.
function scale(values, from, to) {
  const least = values.reduce((a, b) => Math.min(a, b));
  const most = values.reduce((a, b) => Math.max(a, b));
  const rough = (most - least || Math.abs(most) || 1) / 6;
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough * 0.999);
  const first = Math.floor(least / step + 1e-6);
  const count = Math.max(1, Math.ceil(most / step - 1e-6) - first);
  return {
    ticks: Array.from({ length: count + 1 }, (_, i) => (first + i) * step),
    at: (value) => from + ((value / step - first) / count) * (to - from),
  };
}

function tickText(value, isShare) {
  const shown = Number((isShare ? 100 * value : value).toPrecision(6));
  const notation = Math.abs(shown) >= 1e4 ? "compact" : "standard";
  return shown.toLocaleString("en-US", { notation, maximumSignificantDigits: 5 }) + (isShare ? "%" : "");
}

// An empty chart. Each axis has `values` to cover, a `title` and perhaps `isShare`.
function chart(across, up) {
  const { width, height, left, right, top, bottom } = CHART;
  const floor = height - bottom;
  const x = scale(across.values, left, width - right);
  const y = scale(up.values, floor, top);
  const svg = shape("svg", { viewBox: `0 0 ${width} ${height}`, role: "img", "aria-label": `${up.title} against ${across.title}` });
  const label = (text, anchor, place) => svg.append(shape("text", { "text-anchor": anchor, ...place }, text));
  for (const tick of y.ticks) {
    svg.append(shape("line", { class: "grid", x1: left, x2: width - right, y1: y.at(tick), y2: y.at(tick) }));
    label(tickText(tick, up.isShare), "end", { x: left - 10, y: y.at(tick) + 4 });
  }
  for (const tick of x.ticks) label(tickText(tick, across.isShare), "middle", { x: x.at(tick), y: floor + 22 });
  label(across.title, "middle", { x: (left + width - right) / 2, y: height - 5 });
  label(up.title, "middle", { transform: `translate(14 ${(top + floor) / 2}) rotate(-90)` });
  // A nested drawing cuts off the lines that leave the axes.
  const frame = { x: left - 2, y: top - 2, width: width - left - right + 4, height: floor - top + 4 };
  const inside = svg.appendChild(shape("svg", { ...frame, viewBox: Object.values(frame).join(" ") }));
  return {
    svg,
    line: (kind, points) => inside.append(shape("polyline", { class: kind, points: points.map(([a, b]) => `${x.at(a)},${y.at(b)}`).join(" ") })),
    circle: (kind, [a, b], radius) => svg.append(shape("circle", { class: kind, cx: x.at(a), cy: y.at(b), r: radius })),
    column: (from, to, value) => svg.append(shape("rect", { class: "column", x: x.at(from) + 0.5, width: Math.max(1, x.at(to) - x.at(from) - 1), y: y.at(value), height: floor - y.at(value) })),
    upright: (value) => svg.append(shape("line", { class: "zero", x1: x.at(value), x2: x.at(value), y1: top, y2: floor })),
  };
}

function curveAxis(metric, positive, per) {
  const [kind, ...label] = metric.split(":");
  if (!Object.hasOwn(COUNTED_AXES, kind)) return { title: OTHER_AXES[kind] ?? metric, factor: 1 };
  const name = label.join(":") || positive;
  const words = COUNTED_AXES[kind](`"${name.length > 12 ? `${name.slice(0, 11)}…` : name}"`, label.length === 0);
  return { title: `${words} per ${formatCount(per)}`, factor: per };
}

// Rows are counted `per` so many. `marks` are { name, kind, point }, beside the curve's own choice.
function tradeOffChart(curve, { positive, per, choiceName, marks = [] }) {
  const axes = curve.axes.map((metric) => curveAxis(metric, positive, per));
  const scaled = (point) => point.map((value, axis) => value * axes[axis].factor);
  const points = curve.points.map(scaled).sort((a, b) => a[0] - b[0] || b[1] - a[1]);
  const all = [
    ...marks,
    { name: "Today’s model", kind: "mark", point: curve.incumbent },
    { name: choiceName, kind: "ring good", point: curve.choice },
  ].filter((mark) => mark.point).map((mark) => ({ ...mark, point: scaled(mark.point) }));
  const reach = REACH_BEYOND_MARKS * Math.max(...all.flatMap((mark) => mark.point)) || Infinity;
  const values = (axis) => [...points, ...all.map((mark) => mark.point)].map((point) => Math.min(point[axis], reach));
  const plot = chart(...axes.map(({ title }, axis) => ({ title, values: values(axis) })));
  plot.line("line", points);
  for (const { kind, point } of all) plot.circle(kind, point, kind.includes("ring") ? 9 : 7);
  const key = ({ name, kind }) => element("span", element(`i.${kind.replace(" ", ".")}`), name);
  return element("div", plot.svg, element("div.legend", all.map(key)));
}

// `tallest` is shared by both sides, so that they can be compared by eye.
function residualChart(edges, shares, tallest, target) {
  const plot = chart({ title: `← runs short  ·  error in ${target}  ·  overshoots →`, values: edges },
    { title: "of rows", values: [0, tallest], isShare: true });
  shares.forEach((share, bin) => plot.column(edges[bin], edges[bin + 1], share));
  plot.upright(0);
  return plot.svg;
}

// `history` is each trial's [seconds, loss]. The worst are left out, or they would flatten the rest.
function progressChart(history, { name, sign }) {
  const shown = ([seconds, loss]) => [seconds, sign * loss];
  const trials = [...history].sort((a, b) => a[0] - b[0]);
  const losses = trials.map(([, loss]) => loss).sort((a, b) => a - b);
  const ceiling = Math.max(trials[0][1], losses[Math.min(losses.length - 1, Math.max(FEWEST_TRIALS_DRAWN - 1, Math.floor(0.75 * losses.length)))]);
  const steps = [trials[0]];
  for (const [seconds, loss] of trials) {
    const best = steps.at(-1)[1];
    steps.push([seconds, best], [seconds, Math.min(best, loss)]);
  }
  const plot = chart({ title: "seconds of search", values: [0, trials.at(-1)[0]] }, { title: name, values: [sign * losses[0], sign * ceiling] });
  for (const trial of trials.filter(([, loss]) => loss <= ceiling)) plot.circle("dot", shown(trial), 3);
  plot.line("line left", steps.map(shown));
  return plot.svg;
}
