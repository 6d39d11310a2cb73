// One text, typed in or from a row of a table: its verdict, what it is about, and why.

const MOST_REASONS_LISTED = 6;

function rowView(item, context) {
  const node = el(
    "div",
    itemHeading(item, fileName(item.row.source), context),
    textCard(segmentOf(item, 0)),
  );
  return { title: item.name, node };
}

/** Show what `POST /predict` answered for one text. */
function showText(text, answer) {
  const chances = LABELS.map((label) => `${percent(answer.probabilities[label])} ${label}`);
  const about = dotted(chances.join(", "), `model ${answer.model}`);
  const segment = { targets: [], reasons: [], ...answer, text };
  const view = {
    title: "One text",
    node: el("div", viewHeading("One text", about), textCard(segment)),
  };
  startNavigation(() => view);
}

function textCard(segment) {
  const characters = [...segment.text];
  const wordsOf = ({ offset, length }) =>
    el("bdi", characters.slice(offset, offset + length).join(""));
  const heaviest = mainReasons(segment)
    .sort((a, b) => Math.abs(b.weight) - Math.abs(a.weight))
    .slice(0, MOST_REASONS_LISTED);
  const section = (title, lines) => lines.length > 0 && [el("h3", title), el("ul.chips", lines)];
  const chip = (span, result) => el("li", wordsOf(span), " ", scorePill(result));
  return el(
    "section.card.text",
    el("p.figure", verdict(segment), segment.mixed && el("small", " with opinions of both signs")),
    el(
      "p.quiet",
      segment.label ? "Scores run from −3 to +3." : `${capitalised(whyUnscored(segment.error))}.`,
    ),
    el("blockquote", { dir: "auto" }, markedWords(segment)),
    section(
      "What it is about",
      segment.targets.map((target) => chip(target, target)),
    ),
    section(
      "The words that moved the score",
      heaviest.map((reason) => chip(reason, { score: reason.weight, label: reasonTone(reason) })),
    ),
  );
}
