// A call's one timeline: a bar for each sentence, down for negative and up for positive.

const WORDS_A_SECOND = 3;

/** Every segment has a bar, but only those in `chosen` can be reached. `open` gets one's place. */
function timeline(segments, chosen, open) {
  const { spans, ends } = layOut(segments);
  const reachable = new Set(chosen);
  const everyone = chosen.length === segments.length;
  const isPale = (segment) =>
    everyone ? segment.speaker.role === "agent" : !reachable.has(segment);

  function bar(segment) {
    const [start, end] = spans[segment.at];
    const height = Math.max(1, (50 * Math.abs(segment.score)) / MAX_SCORE);
    return shape(`rect.bar.${toneOf(segment)}.${isPale(segment) ? "pale" : ""}`, {
      x: 100 * start,
      y: segment.score > 0 ? 50 - height : 50,
      width: Math.max(0.05, 90 * (end - start) - 0.4),
      height,
    });
  }

  /** A bar can be far thinner than a finger, so the strongest one within reach is meant. */
  function stopNear(place, reach) {
    const distance = ({ at }) => Math.max(spans[at][0] - place, place - spans[at][1], 0);
    const isThin = ({ at }) => spans[at][1] - spans[at][0] < reach;
    const inReach = (segment) => distance(segment) <= (isThin(segment) ? reach : 0);
    return placeOfLeast(chosen, (one) => (inReach(one) ? -Math.abs(one.score) : distance(one)));
  }

  // The clear feelings are drawn last, so that no neutral bar covers them in a long call.
  const weakestFirst = segments.toSorted((a, b) => Math.abs(a.score) - Math.abs(b.score));
  const paleAgents = everyone && segments.some(isPale);
  return plot({
    label: "Timeline",
    marks: [rule("zero", 50), weakestFirst.map(bar)],
    ticks: [
      ["+3", 0],
      ["0", 50],
      ["−3", 100],
    ],
    ends,
    stops: chosen.map(({ at }) => (spans[at][0] + spans[at][1]) / 2),
    caption: (at) => [
      verdict(chosen[at]),
      " ",
      el("b", whoAndWhen(chosen[at])),
      " ",
      chosen[at].text,
    ],
    hint: `Each bar is a sentence, and leads to its words.${paleAgents ? " The agent’s are pale." : ""}`,
    open: (at) => open(chosen[at].at),
    stopNear,
  });
}

/** Where each segment lies, from 0 to 1: by its times, or by its words where there are none. */
function layOut(segments) {
  const timed =
    segments.every(({ start }) => start !== null) &&
    segments.some(({ start, end }) => (end ?? start) !== segments[0].start);
  let cursor = 0;
  const spans = segments.map(({ start, end, text }, at) => {
    // Sentences under one time stamp follow each other, at an ordinary pace of speech.
    const follows = !timed || (end === null && start === segments[at - 1]?.start);
    const from = follows ? cursor : start;
    cursor =
      timed && end !== null
        ? Math.max(from, end)
        : from + text.split(/\s+/).length / WORDS_A_SECOND;
    return [from, cursor];
  });
  const first = spans.reduce((least, [start]) => Math.min(least, start), Infinity);
  const last = spans.reduce((most, [, end]) => Math.max(most, end), first);
  return {
    spans: spans.map((span) => span.map((time) => (time - first) / (last - first || 1))),
    ends: timed ? [clock(first), clock(last)] : ["start", "end"],
  };
}
