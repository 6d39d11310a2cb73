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
    shape(
      "svg",
      { viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
      marks,
    ),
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
    const step = stepFor(event, stops.length);
    if (event.key === "Enter") open(current);
    else if (step) moveTo(current + step);
    else return;
    event.preventDefault();
  }

  const scale = ticks.map(([text, down]) => el("span", { style: { top: `${down}%` } }, text));
  const axis = el(
    "p.axis",
    ends.map((end) => el("span", end)),
  );
  return el("div.plot", el("div.ticks", { "aria-hidden": true }, scale), area, axis, readout);
}

/** How far a key moves along this many stops. With Alt or Command, an arrow is Back or Forward. */
function stepFor({ key, altKey, metaKey }, count) {
  const leap = Math.ceil(count / 10);
  const steps = {
    ArrowLeft: -1,
    ArrowRight: 1,
    PageUp: -leap,
    PageDown: leap,
    Home: -count,
    End: count,
  };
  return altKey || metaKey ? 0 : steps[key];
}

/** The place of the item for which `measure` is least. */
function placeOfLeast(items, measure) {
  const measures = items.map(measure);
  return measures.reduce((best, value, at) => (value < measures[best] ? at : best), 0);
}

/** A level line across a plot. */
const rule = (classes, y) => shape(`path.${classes}`, { d: `M0 ${y}H100` });

/** The least and the most score of these groups' intervals, widened to `[low, high]` at least. */
const scoreRange = (groups, [low, high]) => [
  groups.reduce((least, group) => Math.min(least, group.low), low),
  groups.reduce((most, group) => Math.max(most, group.high), high),
];
