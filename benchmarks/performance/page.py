"""Figures as the table and the chart of docs/performance.md."""

from collections import defaultdict
from statistics import median

from pages import table, write_section

HEADER = ["Measure", "mctn", "Against", "Its figure", "Ratio"]
CHART = "performance.png"


def write_page(page, figures, notes):
    parts = [table(HEADER, map(_cells, figures)), *notes]
    if charted := [figure for figure in figures if figure.bar]:
        _draw(charted, page.with_name(CHART))
        parts.insert(0, f"![Throughput and latency beside other servers]({CHART})")
    write_section(page, "results", "\n\n".join(parts))


def _cells(figure):
    return [
        figure.measure,
        _amount(figure.ours, figure.unit),
        figure.rival,
        _amount(figure.theirs, figure.unit),
        f"{figure.ratio:.2f}×" if figure.theirs else "",
    ]


def _amount(repeats, unit):
    if not repeats:
        return ""
    middle = median(repeats)
    spread = f" ±{(max(repeats) - min(repeats)) / 2 / middle:.0%}" if len(repeats) > 1 else ""
    return f"{_number(middle)} {unit}{spread}"


def _number(value):
    return f"{float(f'{value:.3g}'):,.10g}"


def _draw(figures, path):
    from matplotlib.figure import Figure

    panels = defaultdict(dict)
    for figure in figures:
        bars = panels[figure.measure.replace("`", ""), figure.unit]
        bars |= {"mctn": median(figure.ours), figure.bar: median(figure.theirs)}
    rows = (len(panels) + 1) // 2
    chart = Figure(figsize=(10, 2.1 * rows), layout="constrained")
    for place, ((measure, unit), bars) in enumerate(panels.items(), 1):
        axes = chart.add_subplot(rows, 2, place)
        colours = ["#1f6feb"] + ["#9aa4af"] * (len(bars) - 1)
        drawn = axes.barh(list(bars), list(bars.values()), color=colours)
        axes.bar_label(drawn, [_number(value) for value in bars.values()], padding=3)
        better = "lower" if unit == "ms" else "higher"
        axes.set_title(f"{measure}\n{unit}, {better} is better", loc="left", fontsize=10)
        axes.set(xticks=[], xmargin=0.2)
        axes.invert_yaxis()
        axes.tick_params(length=0)
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    chart.savefig(path, dpi=110)
