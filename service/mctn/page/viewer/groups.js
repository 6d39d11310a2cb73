// Compares agents, queues or any other groups: each one's mean score and its 95% interval.

const GROUPING_TITLES = new Map([
  ["source", "File"],
  ["agent_speaker", "Agent’s name"],
]);

const groupingTitle = (by) => GROUPING_TITLES.get(by) ?? columnTitle(by);
const comparedTone = ({ compared }) =>
  ({ worse: "negative", better: "positive" })[compared] ?? "neutral";

function groupInWords(group, unit) {
  const compared = group.compared ? `, ${group.compared} than the whole` : "";
  return `${signed(group.score)} (${interval(group)}) over ${counted(group.count, unit)}${compared}`;
}

function groupsPanel({ groupings, summary, unit }, filters, filterBy) {
  const [list, foot] = [el("ul.lines"), el("div")];
  const buttons = new Map();
  let by;

  function show(at) {
    const { groups } = groupings[at];
    // The scale is never so narrow that a slight difference looks like a large one.
    const [least, most] = scoreRange(groups, [summary.score - 0.5, summary.score + 0.5]);
    const across = (score) => (score - least) / (most - least);
    by = groupings[at].by;
    buttons.clear();
    const draw = (group) => {
      const line = groupLine(group, unit, across, summary.score);
      line.addEventListener("click", () => filterBy(by, group));
      buttons.set(group, line);
      return el("li", line);
    };
    setChildren(foot, showSome(list, groups, draw, 8));
    markChosen();
  }

  function markChosen() {
    buttons.forEach((line, group) =>
      line.setAttribute("aria-pressed", filters.chosen(by) === group),
    );
  }

  show(0);
  filters.onChange(markChosen);
  return card(
    "Compare",
    el(
      "p.aside",
      picker(
        "By",
        groupings.map((grouping) => groupingTitle(grouping.by)),
        show,
      ).field,
    ),
    list,
    foot,
    el(
      "p.quiet.footnote",
      "Means and 95% intervals. One that crosses the dashed overall mean may differ by chance.",
    ),
  );
}

function groupLine(group, unit, across, overall) {
  const at = (score) => ({ style: { left: cssPercent(across(score)) } });
  const range = { left: cssPercent(across(group.low)), right: cssPercent(1 - across(group.high)) };
  const words = `${groupName(group)}: ${groupInWords(group, unit)}`;
  return el(
    `button.line.group.${comparedTone(group)}`,
    { type: "button", title: words, "aria-label": words },
    el(
      "span.name",
      el("bdi", groupName(group)),
      el("small", dotted(counted(group.count, unit), group.compared)),
    ),
    el(
      "span.interval",
      el("i.overall", at(overall)),
      el("i.range", { style: range }),
      el("i.point", at(group.score)),
    ),
    el("span.verdict", signed(group.score)),
  );
}
