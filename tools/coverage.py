"""Prints line coverage by folder, and fails if one is short. Arguments: the build, then folders."""

import json
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

NEEDED_PERCENT = 85


def lines_by_file(build: Path) -> dict[str, dict[int, bool]]:
    """Whether each line ran. That of a header counts if any object ran it."""
    notes = sorted((build / "objects").rglob("*.gcno"))
    command = ["gcov", "--json-format", "--stdout", *map(str, notes)]
    reports = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    lines: dict[str, dict[int, bool]] = defaultdict(lambda: defaultdict(bool))
    for report in reports.splitlines():
        for source in json.loads(report)["files"]:
            for line in source["lines"]:
                lines[str(Path(source["file"]))][line["line_number"]] |= line["count"] > 0
    return lines


def main(build: str, *tops: str) -> int:
    folders: dict[Path, list[bool]] = defaultdict(list)
    missed: dict[Path, list[tuple[int, str]]] = defaultdict(list)
    for name, lines in lines_by_file(Path(build)).items():
        path = Path(name)
        if path.parts[0] in tops and path.exists():
            folders[path.parent] += lines.values()
            missed[path.parent].append((len(lines) - sum(lines.values()), path.name))
    short = []
    for folder, ran in sorted(folders.items()):
        percent = 100 * sum(ran) / len(ran)
        worst = ", ".join(
            f"{name} {count}" for count, name in sorted(missed[folder])[:-4:-1] if count
        )
        print(f"{folder!s:28}{percent:6.1f}% of {len(ran):5} lines; most missed: {worst or 'none'}")
        if percent < NEEDED_PERCENT:
            short.append(str(folder))
    if short:
        print(f"under {NEEDED_PERCENT}%: {', '.join(short)}")
    return int(bool(short))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
