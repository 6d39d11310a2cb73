// One call: an overview first, with one timeline and the strongest moments, and then its words.

const MOMENTS_OF_EACH_SIGN = 3;

function callView(item, context) {
  const { row, detail } = item;
  const segments = segmentsOf(item);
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
        ? el(
            "ul.lines",
            strongest.map((segment) => momentLine(item, segment)),
          )
        : el("p.quiet", "No sentence is clearly negative or positive."),
    );
  }

  showSpeaker(null);
  const summary = card(
    "Overview",
    callVerdicts(item),
    coverageNote(row, segments, detail.speakers),
    chart,
    moments,
  );
  summary.classList.add("summary");
  const speakers =
    detail.speakers.length > 1 &&
    speakersCard(detail.speakers, (speaker) => {
      showSpeaker(speaker);
      chart.scrollIntoView({ block: "nearest" });
    });
  const node = el(
    "div",
    itemHeading(item, aboutCall(row), context),
    el("div.call", summary, el("div.stack", speakers, transcript.node)),
  );
  return { title: item.name, item, node, reveal: ({ sentence }) => transcript.reveal(sentence) };
}

function aboutCall({ call, source, format, skipped }) {
  const kinds = Object.entries(skipped).map(
    ([kind, count]) => `${kind.replaceAll("_", " ")} ${count}`,
  );
  return dotted(
    call && fileName(source),
    `read as ${format}`,
    kinds.length > 0 && `skipped: ${kinds.join(", ")}`,
  );
}

function callVerdicts(item) {
  const { row, detail } = item;
  const pair = (name, result) => el("div", el("dt", name), el("dd", verdict(result)));
  const who = byLowestSpeaker(item) ? "Lowest speaker" : "Customer";
  const several = detail.speakers.length > 1;
  const name = row.customer_speaker ?? who;
  return [
    el(
      "dl.fields.verdicts",
      several && pair([who, folded(name) !== folded(who) && [": ", el("bdi", name)]], item),
      several && pair("How they ended", { score: row.closing, label: row.ended }),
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
  quoteLine(
    { item: item.at, sentence: segment.at },
    segment,
    quotation(segment),
    whoAndWhen(segment),
  );
