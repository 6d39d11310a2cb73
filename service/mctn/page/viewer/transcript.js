// The words of a call, turn by turn.

/** The card, and `reveal(at)`, which brings that sentence to the middle, if there is one. */
function transcriptCard(segments) {
  const sentences = segments.map(sentenceNode);
  const turns = turnsOf(segments).map((turn) =>
    el(
      "li",
      turnHead(turn[0]),
      el(
        "p",
        { dir: "auto" },
        turn.map(({ at }) => [sentences[at], " "]),
      ),
    ),
  );
  const back = el(
    "button.button.primary.return",
    { type: "button", hidden: "", onclick: goBack },
    "↑ Back",
  );
  const key = el(
    "p.keys.quiet",
    el("span.sentence.negative", "negative"),
    el("span.sentence.positive", "positive"),
    highlightKeys(segments),
  );
  let current = null;

  function reveal(at) {
    current?.classList.remove("current");
    current = sentences[at];
    back.hidden = !current;
    current?.classList.add("current");
    current?.focus({ preventScroll: true });
    current?.scrollIntoView({ block: "center" });
    return Boolean(current);
  }

  return { node: card("Transcript", key, el("ol.turns", turns), back), reveal };
}

/** Runs of segments by one speaker. Where nobody is named, each segment stands alone. */
function turnsOf(segments) {
  const turns = [];
  for (const segment of segments) {
    const goesOn =
      segment.speaker.speaker !== null && segment.speaker === turns.at(-1)?.[0].speaker;
    if (goesOn) turns.at(-1).push(segment);
    else turns.push([segment]);
  }
  return turns;
}

function turnHead({ speaker: { speaker }, start }) {
  if (speaker === null && start === null) return null;
  return el("p.who", el("b", el("bdi", speaker)), " ", el("span.quiet", clock(start)));
}

function sentenceNode(segment) {
  const title = segment.label ? inWords(segment) : `Not scored: ${whyUnscored(segment.error)}`;
  // The style sheet writes `data-score` after the words, so copying them leaves it behind.
  const score = segment.label ? signed(segment.score) : "not scored";
  return el(
    `span.sentence.${toneOf(segment)}`,
    { tabindex: -1, title, "data-score": score },
    markedWords(segment),
  );
}
