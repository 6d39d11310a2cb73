// A chart that the pointer and the arrow keys move along, with a caption for the point reached.

/**
 * `marks` are SVG shapes in a square of side 100, which is stretched to fit.
 * `stops` give each point's place from 0 to 1, `caption(at)` describes one, and `open(at)` acts
 * on it. `stopNear(place, reach)` is the point that a pointer means; `reach` is a fingertip's width.
 */
function plot({ label, marks, ticks, ends, stops, caption, hint, open, stopNear }) {
  let current = 0;
  const cursor = el("div.cursor", { hidden: "" });
  const readout = el("p.readout.quiet", { "aria-hidden": true }, hint);
  const area = el(
    "div.area",
    {
      role: "slider",
      tabindex: 0,
      "aria-label": `${label}. The arrow keys move along it, and Enter opens a point.`,
      "aria-valuemin": 0,
      "aria-valuemax": stops.length - 1,
      "aria-valuenow": 0,
      onfocus: () => moveTo(current),
      onblur: rest,
      onpointerleave: () => document.activeElement !== area && rest(),
      onpointermove: (event) => moveTo(stopUnder(event)),
      onclick: (event) => open(moveTo(stopUnder(event))),
      onkeydown,
    },
    shape("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true }, marks),
    cursor,
  );

  function stopUnder({ clientX }) {
    const { left, width } = area.getBoundingClientRect();
    const place = (clientX - left) / width;
    return stopNear?.(place, 8 / width) ?? placeOfLeast(stops, (stop) => Math.abs(stop - place));
  }

  function moveTo(at) {
    current = Math.max(0, Math.min(stops.length - 1, at));
    cursor.hidden = false;
    cursor.style.left = cssPercent(stops[current]);
    setChildren(readout, caption(current));
    area.setAttribute("aria-valuenow", current);
    area.setAttribute("aria-valuetext", readout.textContent);
    return current;
  }

  function rest() {
    cursor.hidden = true;
    setChildren(readout, hint);
  }

  function onkeydown(event) {
    const leap = Math.ceil(stops.length / 10);
    const steps = { ArrowLeft: -1, ArrowRight: 1, PageUp: -leap, PageDown: leap, Home: -Infinity, End: Infinity };
    if (event.altKey || event.metaKey) return;
    if (event.key === "Enter") open(current);
    else if (event.key in steps) moveTo(current + steps[event.key]);
    else return;
    event.preventDefault();
  }

  const scale = ticks.map(([text, down]) => el("span", { style: { top: `${down}%` } }, text));
  const axis = el("p.axis", ends.map((end) => el("span", end)));
  return el("div.plot", el("div.ticks", { "aria-hidden": true }, scale), area, axis, readout);
}

/** The place of the item for which `measure` is least. */
function placeOfLeast(items, measure) {
  const measures = items.map(measure);
  return measures.reduce((best, value, at) => (value < measures[best] ? at : best), 0);
}

/** A level line across a plot. */
const rule = (classes, y) => shape(`path.${classes}`, { d: `M0 ${y}H100` });

/** A range of scores, in halves, that holds zero and these groups' intervals. */
function scoreRange(groups) {
  const least = groups.reduce((low, group) => Math.min(low, group.low), -0.5);
  const most = groups.reduce((high, group) => Math.max(high, group.high), 0.5);
  return [Math.floor(2 * least) / 2, Math.ceil(2 * most) / 2];
}
