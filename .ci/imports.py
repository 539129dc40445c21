"""Holds src/ to docs/architecture.md: imports between rooms point down, and those inside a room form no circle.

`python3 .ci/imports.py ROOM...` checks only the rooms named.
"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from modules import Crate, ModulePath

ROOT = Path(__file__).resolve().parent.parent


def read_floors(architecture: str) -> dict[str, int]:
    rows = re.findall(r"^\| (-?\d+) \| (.*?) \|", architecture, re.M)
    return {room: int(floor) for floor, rooms in rows for room in re.findall(r"`(\w+)", rooms)}


def upward_imports(file: str, source: str, floors: dict[str, int]) -> list[str]:
    """Judges the first name of each path from the crate's root, in code and not in comments or macros."""
    room = room_of(file)
    if room not in floors:
        return [f"src/{file}: {room} is not in the table of rooms"]
    others = set()
    for single, group in re.findall(r"(?<![$\w])crate::(?:(\w+)|\{([^;]*)\})", re.sub(r"//.*", "", source)):
        others.update([single] if single else re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\{[^{}]*\}", "", group)))
    too_high = [other for other in sorted(others - {room}) if floors.get(other, floors[room]) >= floors[room]]
    return [f"src/{file}: {room} imports {other}" for other in too_high]


def circles(sources: dict[str, str]) -> list[str]:
    """The circles among the parts of each folder, which are its files, its subfolders and its own mod.rs.

    A file that only adds `impl` blocks is left out. Nothing can import from it, so it is in no circle itself, and
    it should not put its subfolder in one with the type that it extends.
    """
    crate = Crate(sources)
    # For each part and each part that it imports, the names that each of its files takes.
    graph: dict[ModulePath, dict[ModulePath, dict[str, set[str]]]] = defaultdict(lambda: defaultdict(lambda: defaultdict(set)))
    for importer, module in crate.modules.items():
        for home, name in () if module.only_adds_impls else crate.imports(importer):
            if home[0] == importer[0]:
                source, target = parts_that_meet(importer, home)
                graph[source][target][crate.files[importer]].add(name)

    reach = {part: reachable(graph, part) for part in list(graph)}
    tangles = {frozenset(other for other in reach[part] if part in reach.get(other, ())) for part in reach} - {frozenset()}
    reports = []
    for tangle in sorted(map(sorted, tangles)):
        lines = [f"src/{'/'.join(tangle[0][:-1])}: a circle of imports among {', '.join(part[-1] for part in tangle)}"]
        for source in tangle:
            for target in sorted(graph[source].keys() & set(tangle)):
                for file, names in sorted(graph[source][target].items()):
                    lines.append(f"    {file} takes {', '.join(sorted(names))} from {target[-1]}")
        reports.append("\n".join(lines))
    return reports


def parts_that_meet(one: ModulePath, other: ModulePath) -> tuple[ModulePath, ModulePath]:
    """The two parts of the innermost folder that holds both modules."""
    one, other = one + ("mod.rs",), other + ("mod.rs",)
    depth = next(depth for depth, (a, b) in enumerate(zip(one, other), 1) if a != b)
    return one[:depth], other[:depth]


def reachable(graph: dict, start: ModulePath) -> set[ModulePath]:
    """It holds `start` only if a circle leads back there."""
    found, waiting = set(), [start]
    while waiting:
        fresh = graph.get(waiting.pop(), {}).keys() - found
        found |= fresh
        waiting += fresh
    return found


def room_of(file: str) -> str:
    return file.split("/")[0].removesuffix(".rs")


def main(rooms: list[str]) -> None:
    floors = read_floors((ROOT / "docs/architecture.md").read_text())
    sources = {path.relative_to(ROOT / "src").as_posix(): path.read_text() for path in sorted((ROOT / "src").rglob("*.rs"))}
    del sources["lib.rs"]
    known = sorted(set(map(room_of, sources)))
    if unknown := set(rooms) - set(known):
        sys.exit(f"no room is called {', '.join(sorted(unknown))}. The rooms are {', '.join(known)}")
    sources = {file: source for file, source in sources.items() if room_of(file) in (rooms or known)}
    faults = [fault for file, source in sources.items() for fault in upward_imports(file, source, floors)]
    if faults := faults + circles(sources):
        sys.exit("\n".join(faults))
    print("imports point down, and form no circle")


if __name__ == "__main__":
    main(sys.argv[1:])
