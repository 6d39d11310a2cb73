// The first view of many calls or rows: the figures, the ranked list, and the panels beside it.

function overview(context) {
  const { report, items, actions } = context;
  const filters = createFilters(context);
  const list = rankedList(context, filters);
  const title = counted(items.length, report.unit);
  const csv = button("Download CSV", () => downloadCsv(context.listed.map(itemRow)));
  csv.title = "The list as it is now filtered and sorted";

  /** Narrow the list to one group, or widen it again, and bring it into sight. */
  function filterBy(by, group) {
    filters.toggle(by, group);
    const heading = list.querySelector("h3");
    const { top } = heading.getBoundingClientRect();
    if (top >= 0 && top < innerHeight) return;
    heading.focus({ preventScroll: true });
    list.scrollIntoView();
  }

  const panels = [
    report.trend && trendPanel(report, filterBy),
    report.summary && report.groupings.length > 0 && groupsPanel(report, filters, filterBy),
    report.topics?.length > 0 && topicsPanel(report),
  ].filter(Boolean);
  const node = el(
    "div",
    viewHeading(title, aboutReport(report), [csv, actions]),
    report.summary && headlineFigures(context),
    leftOut(report),
    el("div.overview", list, panels.length > 0 && el("div.stack", panels)),
  );
  return { title, node };
}

function aboutReport({ rows, tables, model }) {
  const sources = new Set(rows.map((row) => row.source));
  const scored = new Set(tables.map((table) => `“${table.columns.text}”`));
  return dotted(
    sources.size === 1 ? fileName(rows[0].source) : counted(sources.size, "file"),
    scored.size > 0 && `text from the column ${[...scored].slice(0, 3).join(" or ")}`,
    `model ${model}`,
  );
}

function headlineFigures({ report: { summary, unit }, items }) {
  const figure = (name, value, remark) =>
    el("div", el("dt", name), el("dd.figure", value), el("dd.quiet", remark));
  const share = (name, count, tone) =>
    figure(
      name,
      el(`span.toned.${tone}`, whole(count)),
      `${percent(count / summary.count)} of ${unit}s`,
    );
  const ofCalls = unit === "call";
  const endedBadly = items.filter((item) => item.isCall && item.row.ended === "negative");
  return el(
    "dl.card.figures",
    figure(
      ofCalls ? "Customers’ mean" : "Mean score",
      [signed(summary.score), el("small", " on a scale of ±3")],
      `95% interval ${interval(summary)}`,
    ),
    share("Negative", summary.negative, "negative"),
    ofCalls
      ? share("Ended negative", endedBadly.length, "negative")
      : share("Neutral", summary.neutral, "neutral"),
    share("Positive", summary.positive, "positive"),
  );
}

/** What is not in the report, and why. */
function leftOut({ failed, skipped }) {
  function problems(kind, summary, listed) {
    const list = el("ul");
    const draw = ({ source, call, message }) =>
      el("li", el("b", call ? `${source}, ${call}` : source), `: ${message}`);
    const more = showSome(list, listed, draw, 20);
    return listed.length > 0 && el(`details.note.${kind}`, el("summary", summary), list, more);
  }
  const things = failed.length === 1 ? "file or call" : "files or calls";
  return [
    problems("negative", `${whole(failed.length)} ${things} could not be scored`, failed),
    problems("neutral", `${counted(skipped.length, "other file")} skipped`, skipped),
  ];
}
