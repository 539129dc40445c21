"""Holds src/ to the table of rooms in docs/architecture.md: imports point down only."""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def floors():
    rows = re.findall(r"^\| (-?\d+) \| (.*?) \|", (ROOT / "docs/architecture.md").read_text(), re.M)
    return {room: int(floor) for floor, rooms in rows for room in re.findall(r"`(\w+)", rooms)}


def imports(source):
    """The first name of each path from the crate's root, in code and not in comments or macros."""
    code = re.sub(r"//.*", "", source)
    for single, group in re.findall(r"(?<![$\w])crate::(?:(\w+)|\{([^;]*)\})", code):
        yield from [single] if single else re.findall(r"(?:^|,)\s*(\w+)", re.sub(r"\{[^{}]*\}", "", group))


def faults(room, source, floor):
    if room not in floor:
        return [f"{room} is not in the table of rooms"]
    others = sorted(set(imports(source)) - {room})
    return [f"{room} imports {other}" for other in others if floor.get(other, floor[room]) >= floor[room]]


floor = floors()
assert faults("grid", "use crate::{geom::{A, B}, table::C};", floor) == ["grid imports table"]
found = [
    f"{path.relative_to(ROOT)}: {fault}"
    for path in sorted((ROOT / "src").rglob("*.rs"))
    if path != ROOT / "src/lib.rs"
    for fault in faults(path.relative_to(ROOT / "src").parts[0].removesuffix(".rs"), path.read_text(), floor)
]
sys.exit("\n".join(found) or print("imports point down"))
