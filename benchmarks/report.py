"""Printing results as Markdown."""


def table(title: str, columns: dict[str, dict[str, str]]) -> None:
    rows = [[way, *(column[way] for column in columns.values())] for way in next(iter(columns.values()))]
    lines = [[title, *columns], ["---"] * (len(columns) + 1), *rows]
    print("\n" + "\n".join(f"| {' | '.join(line)} |" for line in lines), flush=True)
