"""What the checks of the example programs share."""

import json
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EXAMPLES = ROOT / "target/release/examples"
HASHES: dict[str, str] = dict(line.split() for line in (ROOT / "tests/fixtures/hashes.txt").read_text().splitlines())


def run(name: str, *flags: object, **options) -> subprocess.CompletedProcess[str]:
    return subprocess.run([EXAMPLES / name, *map(str, flags)], capture_output=True, text=True, timeout=200, **options)


def totals(name: str, *flags: object, **options) -> dict:
    """The JSON line of a run that must succeed, less its timing."""
    done = run(name, "--json", *flags, **options)
    assert done.returncode == 0, done.stderr
    line = json.loads(done.stdout.splitlines()[-1])
    line.pop("tick_ns", None)
    return line
