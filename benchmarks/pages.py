"""Measured tables, written into their places in the docs."""

import re


def table(header, rows):
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(map(str, cells))} |" for cells in lines)


def write_section(page, name, content):
    """Replace what stands between `<!-- name -->` and `<!-- /name -->`."""
    start, end = f"<!-- {name} -->", f"<!-- /{name} -->"
    section = re.compile(f"{re.escape(start)}.*?{re.escape(end)}", re.DOTALL)
    text, found = section.subn(lambda _: f"{start}\n{content}\n{end}", page.read_text("utf-8"))
    if not found:
        raise LookupError(f"{page} has no section {start}")
    page.write_text(text, "utf-8")
    print(content, end="\n\n", flush=True)
