// The mean score over time, with its 95% interval as a band.

// Beyond this many periods, their dots would run together.
const MOST_DOTS = 40;

// A trend is `by` a column and a period, as in "date:week".
const periodOf = ({ by }) => by.slice(by.lastIndexOf(":") + 1);
const dateFieldOf = ({ by }) => by.slice(0, by.lastIndexOf(":"));
const periodName = ({ group }) => (group === null ? "(no date)" : dateText(group));

function trendPanel({ trend, unit }, filterBy) {
  const periods = trend.groups.filter(({ group }) => group !== null);
  if (periods.length < 2) return null;
  const times = periods.map(({ group }) => Date.parse(group));
  const stops = times.map((time) => 0.02 + (0.96 * (time - times[0])) / (times.at(-1) - times[0]));
  const [low, high] = scoreRange(periods, [-0.5, 0.5]);
  const [least, most] = [Math.floor(2 * low) / 2, Math.ceil(2 * high) / 2];
  const down = (score) => (100 * (most - score)) / (most - least);
  const points = (key) => periods.map((period, at) => `${100 * stops[at]} ${down(period[key])}`);
  // A line of no length with round ends stays a round dot when the plot is stretched.
  const dot = (point, at) => shape(`path.dot.${comparedTone(periods[at])}`, { d: `M${point}h0` });

  function caption(at) {
    const period = periods[at];
    const name = (periodOf(trend) === "week" ? "Week of " : "") + periodName(period);
    return [el("b", name), `: ${groupInWords(period, unit)}`];
  }

  const title = `Trend by ${periodOf(trend)}`;
  return card(
    title,
    plot({
      label: title,
      marks: [
        shape("polygon.band", {
          points: [...points("high"), ...points("low").reverse()].join(" "),
        }),
        rule("zero", down(0)),
        shape("polyline.mean", { points: points("score").join(" ") }),
        periods.length <= MOST_DOTS && points("score").map(dot),
      ],
      ticks: [most, 0, least].map((score) => [signed(score), down(score)]),
      ends: [periodName(periods[0]), periodName(periods.at(-1))],
      stops,
      caption,
      hint: `The mean score, in a band that is its 95% interval. Pick a ${periodOf(trend)} to list its ${unit}s.`,
      open: (at) => filterBy(trend.by, periods[at]),
    }),
  );
}
