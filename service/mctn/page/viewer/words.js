// Highlights a text's reasons and targets. Their offsets count code points, not UTF-16 units.

// A word is highlighted if it weighs this share of the heaviest one, and this much in any case.
const REASON_SHARE = 0.3;
const LEAST_REASON = 0.15;

/** The reasons that are worth showing. A text with no clear feeling has none. */
function mainReasons({ reasons, label, targets }) {
  if (label === "neutral" && targets.every((target) => target.label === "neutral")) return [];
  const heaviest = reasons.reduce((most, { weight }) => Math.max(most, Math.abs(weight)), 0);
  const least = Math.max(LEAST_REASON, REASON_SHARE * heaviest);
  return reasons.filter(({ weight }) => Math.abs(weight) >= least);
}

const reasonTone = ({ weight }) => (weight < 0 ? "negative" : "positive");

function reasonMark(reason, words) {
  const title = `Moved the score by ${signed(reason.weight)}`;
  return el(`mark.reason.${reasonTone(reason)}`, { title }, words);
}

function targetMark(target, words) {
  return el(
    `span.target.${target.label}`,
    { title: `Feeling about this: ${inWords(target)}` },
    words,
  );
}

/**
 * A segment's text as nodes, with its reasons and targets marked.
 * A text of more than `most` characters is cut to that many, around the one at `near`.
 */
function markedWords(segment, { most = Infinity, near = 0 } = {}) {
  const characters = [...segment.text];
  const start = Math.max(0, Math.min(near - Math.floor(most / 3), characters.length - most));
  const end = Math.min(characters.length, start + most);
  const reasons = mainReasons(segment);
  const plain = (from, to) => characters.slice(from, to).join("");
  const withReasons = (from, to) => wrapSpans(reasons, from, to, plain, reasonMark);
  const words = wrapSpans(segment.targets, start, end, withReasons, targetMark);
  return [start > 0 && "…", words, end < characters.length && "…"];
}

/** The stretch between `from` and `to` as `draw` gives it, with `wrap` around each span in it. */
function wrapSpans(spans, from, to, draw, wrap) {
  const nodes = [];
  let done = from;
  const inside = spans.filter((span) => span.offset < to && span.offset + span.length > from);
  for (const span of inside.sort((a, b) => a.offset - b.offset)) {
    const [start, end] = [Math.max(done, span.offset), Math.min(to, span.offset + span.length)];
    if (end <= start) continue;
    nodes.push(draw(done, start), wrap(span, draw(start, end)));
    done = end;
  }
  return [nodes, draw(done, to)];
}

/** Someone's words in quotation marks, short enough for a list. */
const quotation = (segment, near = 0) =>
  el("q", { dir: "auto" }, markedWords(segment, { most: 240, near }));

/** The keys to those kinds of highlight that these segments have. */
function highlightKeys(segments) {
  return [
    segments.some((segment) => mainReasons(segment).length > 0) &&
      el("span", el("mark.reason.negative", "words"), " that moved the score"),
    segments.some((segment) => segment.targets.length > 0) &&
      el("span", el("span.target.neutral", "things"), " talked about"),
  ];
}
