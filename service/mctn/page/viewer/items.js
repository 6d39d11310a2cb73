// Reads the report's JSON, which report/shapes.py describes, into the shapes that the views use.

// A line of a list has room for this many of the user's columns.
const MOST_FIELDS_SHOWN = 3;

/** JSON.parse, but a whole number that a float would change, such as a long id, becomes text. */
function parseJson(json) {
  const exactly = (_, value, context) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? (context?.source ?? value) : value;
  // Looking at every value is several times slower, so it is only done where it could matter.
  return /":-?\d{16}/.test(json) ? JSON.parse(json, exactly) : JSON.parse(json);
}

/** An item for each call or plain row, with the score that it was ranked by. */
function itemsOf(report) {
  const oneSource = report.rows.every((row) => row.source === report.rows[0].source);
  return report.rows.map((row, at) => {
    const isCall = "customer_score" in row;
    const place = isCall ? row.call : `Row ${row.row}`;
    return {
      at,
      row,
      isCall,
      detail: report.details[at],
      name: oneSource && place ? place : [fileName(row.source), place].filter(Boolean).join(", "),
      score: isCall ? row.customer_score : row.score,
      label: isCall ? row.customer_label : row.label,
    };
  });
}

/** The user's columns that add to a call's id, led by those that the panels compare. */
function fieldsByUse(report) {
  const { rows, groupings, trend } = report;
  const adds = (row, field) => !["", row.call].includes(String(row[field] ?? ""));
  const fields = report.fields.filter((field) => rows.some((row) => adds(row, field)));
  const grouped = groupings.map(({ by }) => by).filter((by) => fields.includes(by));
  const dated = trend ? [dateFieldOf(trend)] : [];
  const first = [...grouped.slice(0, MOST_FIELDS_SHOWN - dated.length), ...dated];
  return [...new Set([...first, ...fields])];
}

const byLowestSpeaker = (item) => item.isCall && item.row.ranked_by === "lowest_speaker";
const fileName = (path) => path.split(/[\\/]/).pop();
const speakerName = (speaker) => speaker?.speaker ?? "Unnamed speaker";

/** One sentence of a call, or the whole text of a plain row. */
function segmentOf({ row, detail }, at) {
  const [speaker, start, end, text, score, label, error, targets, reasons] = detail?.segments[
    at
  ] ?? [null, null, null, null, row.score, row.label, row.error?.code];
  return {
    at,
    speaker: detail?.speakers[speaker],
    start,
    end,
    text: text ?? row.text,
    score,
    label,
    error,
    targets: (targets ?? []).map(targetOf),
    reasons: (reasons ?? []).map(reasonOf),
  };
}

const targetOf = ([offset, length, score, label]) => ({ offset, length, score, label });
const reasonOf = ([offset, length, weight]) => ({ offset, length, weight });
const segmentsOf = (call) => call.detail.segments.map((_, at) => segmentOf(call, at));

/** The text of each of an item's segments. */
const textsOf = (item) =>
  item.isCall ? item.detail.segments.map(([, , , text]) => text) : [item.row.text];

/** The item's values in some of the user's columns, as they are shown. */
const cellsOf = (item, fields) => fields.map((field) => cellText(item.row[field]));
