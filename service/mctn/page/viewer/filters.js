// Which items the list shows: those that hold the words searched for, in every chosen group.

// Later filters stay out of sight until a panel sets them.
const FILTERS_ALWAYS_SHOWN = 4;

const collator = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });
const folded = (text) =>
  text
    .normalize("NFD")
    .replace(/[\u0300-\u036f]/g, "")
    .replaceAll("’", "'")
    .toLowerCase();
const groupName = ({ group }) => group ?? "(none)";

function createFilters({ report, items }) {
  const listeners = [];
  const changed = () => listeners.forEach((listener) => listener());
  const facets = facetsOf(report, items).map((facet, at) => createFacet(facet, at, changed));
  const facetFor = (by) => facets.find((facet) => facet.by === by);
  const search = el("input", {
    type: "search",
    "aria-label": "Search",
    placeholder: "Search",
    oninput: changed,
  });
  const words = () => folded(search.value).split(/\s+/).filter(Boolean);

  function searchable(item) {
    item.searchable ??= folded(
      [item.name, report.fields.map((field) => item.row[field]), textsOf(item)]
        .concat(item.detail?.speakers.map(({ speaker }) => speaker))
        .flat()
        .join("\n"),
    );
    return item.searchable;
  }

  return {
    search,
    fields: facets.map((facet) => facet.field),
    words,
    onChange: (listener) => listeners.push(listener),
    chosen: (by) => facetFor(by).chosen,
    areSet: () => search.value !== "" || facets.some((facet) => facet.chosen),
    matching() {
      const wanted = words();
      return items
        .filter((item) => facets.every((facet) => facet.holds(item)))
        .filter((item) => wanted.every((word) => searchable(item).includes(word)));
    },
    toggle(by, group) {
      facetFor(by).choose(facetFor(by).chosen === group ? null : group);
      changed();
    },
    clear() {
      search.value = "";
      facets.forEach((facet) => facet.choose(null));
      changed();
      search.focus();
    },
  };
}

/** Each way to filter: its groups, whose `rows` are places in the report, and how to name one. */
function facetsOf({ unit, groupings, trend }, items) {
  function byLabel(title, labelOf) {
    const groups = [...LABELS, null].map((label) => ({
      group: label ?? "not scored",
      rows: items.filter((item) => labelOf(item) === label).map((item) => item.at),
    }));
    return { title, groups: groups.filter(({ rows }) => rows.length > 0), nameOf: groupName };
  }
  const byColumn = ({ by, groups }) => ({
    by,
    title: groupingTitle(by),
    groups: groups.toSorted((a, b) => collator.compare(groupName(a), groupName(b))),
    nameOf: groupName,
  });
  return [
    byLabel("Feeling", (item) => item.label),
    unit === "call" && byLabel("Ended", (item) => (item.isCall ? item.row.ended : undefined)),
    ...groupings.map(byColumn),
    trend && { ...trend, title: capitalised(periodOf(trend)), nameOf: periodName },
  ].filter(Boolean);
}

function createFacet({ by, title, groups, nameOf }, place, changed) {
  let members = null;
  const { select, field } = picker(title, ["All", ...groups.map(nameOf)], (at) => {
    facet.choose(groups[at - 1] ?? null);
    changed();
  });
  const facet = {
    by,
    field,
    chosen: null,
    holds: (item) => members?.has(item.at) ?? true,
    choose(group) {
      facet.chosen = group;
      members = group && new Set(group.rows);
      select.selectedIndex = groups.indexOf(group) + 1;
      field.classList.toggle("set", group !== null);
      if (group) field.hidden = false;
    },
  };
  field.hidden = place >= FILTERS_ALWAYS_SHOWN;
  return facet;
}
