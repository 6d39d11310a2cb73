// What people praise and complain about: each topic's counts by sign, and the sentences behind it.

const MENTION_TITLES = { negative: "Complaints", positive: "Praise", neutral: "Other mentions" };

const topicCounts = (topic) =>
  `${counted(topic.negative, "complaint")}, ${whole(topic.positive)} in praise and ${whole(topic.neutral)} neutral`;

function topicsPanel({ topics }) {
  const most = topics.reduce((count, topic) => Math.max(count, topic.negative, topic.positive), 1);
  const side = (tone, count) =>
    el(
      `span.side.${tone}`,
      el("i", { style: { width: cssPercent((0.7 * count) / most) } }),
      count > 0 && whole(count),
    );

  function draw(topic) {
    const line = link("a.line.topic", { topic: topics.indexOf(topic) }, [
      el("span.name", el("bdi", topic.topic), " ", el("span.quiet", whole(topic.count))),
      side("negative", topic.negative),
      side("positive", topic.positive),
    ]);
    line.title = line.ariaLabel = `${topic.topic}: ${topicCounts(topic)}`;
    return el("li", line);
  }

  const list = el("ul.lines");
  const withFeeling = topics.filter((topic) => topic.negative + topic.positive > 0);
  return (
    withFeeling.length > 0 &&
    card(
      "What people praise and complain about",
      el(
        "p.line.topic.key",
        { "aria-hidden": true },
        el("span.quiet", "topic, mentions"),
        el("span.side.negative", el("span.verdict", "complaints")),
        el("span.side.positive", el("span.verdict", "praise")),
      ),
      list,
      showSome(list, withFeeling, draw, 8),
    )
  );
}

function topicView(topic, context) {
  // Mentions come most negative first, so the counts say where each label's begin.
  const firstPraise = topic.negative + topic.neutral;
  const mentions = {
    negative: topic.mentions.slice(0, topic.negative),
    positive: topic.mentions.slice(firstPraise).reverse(),
    neutral: topic.mentions.slice(topic.negative, firstPraise),
  };
  const cards = Object.entries(mentions).map(([label, some]) => {
    const list = el("ul.lines");
    const more = showSome(list, some, (mention) => mentionLine(mention, label, context), 10);
    return (
      some.length > 0 &&
      card(MENTION_TITLES[label], el("p.aside.quiet", whole(some.length)), list, more)
    );
  });
  const about = dotted(
    topicCounts(topic),
    `mean ${signed(topic.score)}, 95% interval ${interval(topic)}`,
  );
  const node = el(
    "div",
    el("nav.controls.steps", homeButton(context)),
    viewHeading(["About ", el("q", topic.topic)], about),
    el("div.mentions", cards),
  );
  return { title: topic.topic, node };
}

function mentionLine([row, sentence, score], label, { items, fields }) {
  const item = items[row];
  const segment = segmentOf(item, sentence);
  const target = segment.targets.find((one) => one.score === score);
  const place = item.isCall ? { item: row, sentence } : { item: row };
  const source = dotted(item.name, cellsOf(item, fields.slice(0, MOST_FIELDS_SHOWN)));
  return quoteLine(place, { score, label }, quotation(segment, target?.offset), source);
}

/** A line of a list that leads to someone's words. */
const quoteLine = (place, result, words, source) =>
  el(
    "li",
    link("a.line.quote", place, [scorePill(result), el("span", words, el("small", source))]),
  );
