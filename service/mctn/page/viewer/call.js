// One call: an overview first, with one timeline and the strongest moments, and then its words.

const MOMENTS_OF_EACH_SIGN = 3;

function callView(item, context) {
  const { row, detail } = item;
  const segments = detail.segments.map((_, at) => segmentOf(item, at));
  const transcript = transcriptCard(segments);
  const [chart, moments] = [el("div"), el("div")];

  /** Draw the timeline and the moments of one speaker, or of everyone. */
  function showSpeaker(speaker) {
    const theirs = segments.filter((segment) => !speaker || segment.speaker === speaker);
    const strongest = strongestOf(theirs);
    const open = (sentence) => go({ item: item.at, sentence });
    setChildren(chart, timeline(segments, theirs, open));
    setChildren(
      moments,
      el("h4", "Strongest moments", speaker && [" of ", el("bdi", speakerName(speaker))]),
      strongest.length > 0
        ? el("ul.lines", strongest.map((segment) => momentLine(item, segment)))
        : el("p.quiet", "No sentence is clearly negative or positive."),
    );
  }

  showSpeaker(null);
  const skipped = Object.entries(row.skipped).map(([kind, count]) => `${kind.replaceAll("_", " ")} ${count}`);
  const about = [
    row.call && fileName(row.source),
    `read as ${row.format}`,
    skipped.length > 0 && `skipped: ${skipped.join(", ")}`,
  ];
  const summary = el(
    "div.stack.summary",
    card("Overview", callVerdicts(item), coverageNote(row, segments, detail.speakers), chart, moments),
    detail.speakers.length > 1 && speakersCard(detail.speakers, showSpeaker),
  );
  const node = el("div", itemHeading(item, about, context), el("div.call", summary, transcript.node));
  return { title: item.name, node, reveal: ({ sentence }) => transcript.reveal(sentence) };
}

function callVerdicts(item) {
  const { row, detail } = item;
  const pair = (name, result) => el("div", el("dt", name), el("dd", verdict(result)));
  const who = byLowestSpeaker(item) ? "Lowest speaker" : "Customer";
  const several = detail.speakers.length > 1;
  const named = ![null, "customer"].includes(row.customer_speaker?.toLowerCase() ?? null);
  return [
    el(
      "dl.fields.verdicts",
      several && pair([who, named && [": ", el("bdi", row.customer_speaker)]], item),
      several && pair("They ended", { score: row.closing, label: row.ended }),
      pair("Whole call", row),
    ),
    several && byLowestSpeaker(item) && el("p.quiet", "No name or role says who the customer is."),
  ];
}

/** The segments with the deepest bars, and then those with the tallest. */
function strongestOf(segments) {
  return ["negative", "positive"].flatMap((label) =>
    segments
      .filter((segment) => segment.label === label)
      .sort((a, b) => Math.abs(b.score) - Math.abs(a.score))
      .slice(0, MOMENTS_OF_EACH_SIGN),
  );
}

const whoAndWhen = ({ speaker, start, at }) =>
  dotted(speaker.speaker, clock(start) || `sentence ${whole(at + 1)}`);

const momentLine = (item, segment) =>
  quoteLine({ item: item.at, sentence: segment.at }, segment, quotation(segment), whoAndWhen(segment));
