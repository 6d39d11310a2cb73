// How the input was read, as lists to pick from: a table's columns, and who the customer is.
// Each choice is `{ parameter, title, names, current }`, and sets that parameter of the request.

const COLUMN_ROLES = ["text", "speaker", "call"];
const MOST_SPEAKERS_OFFERED = 50;

const columnChoice = (role, names, current) => ({
  parameter: `${role}_column`,
  title: `${capitalised(role)} column`,
  names,
  current,
});

function choicesIn({ tables, rows, details }, picked) {
  const header = [...new Set(tables.flatMap((table) => table.header))];
  const columns =
    tables.length > 0
      ? COLUMN_ROLES.map((role) => columnChoice(role, header, tables[0].columns[role]))
      : [];
  const isUnclear = (row) => picked.customer || row.ranked_by === "lowest_speaker";
  const speakers = details.flatMap((detail, at) =>
    detail?.speakers.length > 1 && isUnclear(rows[at]) ? detail.speakers : [],
  );
  const names = [...new Set(speakers.map(({ speaker }) => speaker ?? ""))]
    .filter(Boolean)
    .slice(0, MOST_SPEAKERS_OFFERED);
  const customer = { parameter: "customer", title: "Customer", names, current: picked.customer };
  return [...columns, customer].filter((choice) => choice.names.length > 1);
}

/** `picked` holds the parameters that the user has set, and `changed` is called when one is. */
function choiceField({ parameter, title, names, current }, picked, changed) {
  const { select, field } = picker(title, ["—", ...names], (at) => {
    if (at === 0) delete picked[parameter];
    else picked[parameter] = names[at - 1];
    changed();
  });
  select.id = parameter;
  select.selectedIndex = names.indexOf(current) + 1;
  return field;
}
