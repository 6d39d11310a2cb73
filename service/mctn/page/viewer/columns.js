// The list's columns, and how each of them sorts. Each has a `title`, a `value` of an item to sort
// by, and the names of its two directions.

/** The columns that are `shown`, and all the `orders` that the list can be put in. */
function columnsOf({ report, fields }) {
  const ofCalls = report.unit === "call";
  const score = {
    title: ofCalls ? "Customer" : "Score",
    // The report is ranked already, so an item's place in it orders the scores.
    value: (item) => (item.label ? item.at : null),
    directions: ["Most negative first", "Most positive first"],
  };
  const ended = {
    title: "Ended",
    value: (item) => (item.isCall ? item.row.closing : null),
    directions: ["Worst ending first", "Best ending first"],
  };
  const ours = [
    score,
    upAndDown(capitalised(report.unit), (item) => item.name),
    ...(ofCalls ? [ended] : []),
  ];
  const all = [...ours, ...fields.map((field) => fieldColumn(field, report))];
  return {
    shown: all.slice(0, ours.length + MOST_FIELDS_SHOWN),
    orders: all.flatMap((column) =>
      column.directions.map((name, at) => ({ name, column, descending: at === 1 })),
    ),
  };
}

const upAndDown = (title, value) => ({ title, value, directions: [`${title} ↑`, `${title} ↓`] });

function fieldColumn(field, { rows, trend }) {
  const cell = (item) => (String(item.row[field] ?? "").trim() === "" ? null : item.row[field]);
  const column = upAndDown(columnTitle(field), cell);
  if (trend && field === dateFieldOf(trend)) {
    // A date such as 4/3/2026 does not sort as text, but the period that it was put in does.
    const periods = new Map(
      trend.groups.flatMap((period) => period.rows.map((at) => [at, period.group])),
    );
    column.value = (item) => cell(item) && `${periods.get(item.at) ?? ""} ${cell(item)}`;
  } else if (rows.every((row) => !Number.isNaN(Number(row[field] ?? 0)))) {
    column.value = (item) => (cell(item) === null ? null : Number(cell(item)));
  }
  return column;
}

/** The items in a column's order. Those with no value come last, whichever way it runs. */
function sortedBy(items, { column, descending }) {
  const compare = (a, b) =>
    typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b);
  const keyed = items.map((item) => ({ item, value: column.value(item) }));
  keyed.sort((a, b) => {
    if (a.value === null || b.value === null) return (a.value === null) - (b.value === null);
    return descending ? compare(b.value, a.value) : compare(a.value, b.value);
  });
  return keyed.map(({ item }) => item);
}
