// A line for each speaker of a call, the lowest first. Picking one narrows the overview to them.

/** `choose` is given the speaker who was picked, or null for everyone. */
function speakersCard(speakers, choose) {
  const list = el("ul.lines");
  let chosen = null;

  function pick(speaker, line) {
    chosen = chosen === speaker ? null : speaker;
    list.querySelector("[aria-pressed=true]")?.setAttribute("aria-pressed", false);
    line.setAttribute("aria-pressed", chosen !== null);
    choose(chosen);
  }

  function draw(speaker) {
    const { role, words, change, opening, closing, shares } = speaker;
    const facts = dotted(
      role !== speaker.speaker?.toLowerCase() && role,
      counted(words, "word"),
      change !== null && `from ${signed(opening)} to ${signed(closing)}`,
      partlyScored(speaker) && `${coveragePercent(speaker)} scored`,
    );
    return el(
      "li",
      el(
        "button.line.speaker",
        {
          type: "button",
          "aria-pressed": false,
          onclick: (event) => pick(speaker, event.currentTarget),
        },
        scorePill(speaker),
        el("span.name", el("bdi", speakerName(speaker)), el("small", facts)),
        shares && shareBar(shares),
      ),
    );
  }

  const lowestFirst = speakers.toSorted(
    (a, b) => (a.score ?? MAX_SCORE + 1) - (b.score ?? MAX_SCORE + 1),
  );
  return card(
    "Speakers",
    el("p.aside.quiet", "Pick one to see their moments"),
    list,
    showSome(list, lowestFirst, draw, 5),
  );
}
