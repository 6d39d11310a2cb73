// The list's columns, and how each of them sorts. Each has a `title`, a `value` of an item to sort
// by, and the names of its two directions.

const MOST_FIELDS_SHOWN = 3;

function columnsOf(report) {
  const ofCalls = report.unit === "call";
  return {
    // The report is ranked already, so an item's place in it orders the scores.
    score: {
      title: ofCalls ? "Customer" : "Score",
      value: (item) => (item.label ? item.at : null),
      directions: ["Most negative first", "Most positive first"],
    },
    ended: ofCalls && {
      title: "Ended",
      value: (item) => (item.isCall ? item.row.closing : null),
      directions: ["Worst ending first", "Best ending first"],
    },
    name: upAndDown(capitalised(report.unit), (item) => item.name),
    fields: fieldsByUse(report).map((field) => fieldColumn(field, report)),
  };
}

const upAndDown = (title, value) => ({ title, value, directions: [`${title} ↑`, `${title} ↓`] });

/** The user's columns, led by those that the panels compare. */
function fieldsByUse({ fields, groupings, trend }) {
  const grouped = groupings.map(({ by }) => by).filter((by) => fields.includes(by));
  const dated = trend ? [dateFieldOf(trend)] : [];
  const first = [...grouped.slice(0, MOST_FIELDS_SHOWN - dated.length), ...dated];
  return [...new Set([...first, ...fields])];
}

function fieldColumn(field, { rows, trend }) {
  const cell = (item) => (String(item.row[field] ?? "").trim() === "" ? null : item.row[field]);
  const column = { ...upAndDown(columnTitle(field), cell), field };
  if (trend && field === dateFieldOf(trend)) {
    // A date such as 4/3/2026 does not sort as text, but the period that it was put in does.
    const periods = new Map(trend.groups.flatMap(({ group, rows }) => rows.map((at) => [at, group])));
    column.value = (item) => cell(item) && `${periods.get(item.at) ?? ""} ${cell(item)}`;
  } else if (rows.every((row) => !Number.isNaN(Number(row[field] ?? 0)))) {
    column.value = (item) => (cell(item) === null ? null : Number(cell(item)));
  }
  return column;
}

/** The items in a column's order. Those with no value come last, whichever way it runs. */
function sortedBy(items, { column, descending }) {
  const compare = (a, b) => (typeof a === "number" && typeof b === "number" ? a - b : collator.compare(a, b));
  const keyed = items.map((item) => ({ item, value: column.value(item) }));
  keyed.sort((a, b) => {
    if (a.value === null || b.value === null) return (a.value === null) - (b.value === null);
    return descending ? compare(b.value, a.value) : compare(a.value, b.value);
  });
  return keyed.map(({ item }) => item);
}
