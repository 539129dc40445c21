"""What the workspace promises: one lock file, a light root, and packages that keep to their own files."""

import json
import re
import subprocess
import tomllib
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def output(*command: str) -> str:
    return subprocess.run(command, cwd=ROOT, check=True, stdout=subprocess.PIPE, text=True).stdout


FILES = [path for name in output("git", "ls-files", "-co", "--exclude-standard").splitlines() if (path := ROOT / name).exists()]


def package_of(path: Path) -> Path:
    return next(folder for folder in (path, *path.parents) if (folder / "Cargo.toml").exists())


class Workspace(unittest.TestCase):
    def test_every_package_is_a_member_and_only_the_root_is_built_by_default(self):
        workspace = json.loads(output("cargo", "metadata", "--format-version", "1", "--no-deps"))
        manifests = {Path(package["manifest_path"]) for package in workspace["packages"]}
        self.assertEqual(manifests, {file for file in FILES if file.name == "Cargo.toml"})
        defaults = [package["name"] for package in workspace["packages"] if package["id"] in workspace["workspace_default_members"]]
        self.assertEqual(defaults, ["sward"])

    def test_the_one_lock_file_names_only_crates_io(self):
        self.assertEqual([file for file in FILES if file.name == "Cargo.lock"], [ROOT / "Cargo.lock"])
        sources = {package.get("source") for package in tomllib.loads((ROOT / "Cargo.lock").read_text())["package"]}
        self.assertEqual(sources, {None, "registry+https://github.com/rust-lang/crates.io-index"})

    def test_the_lock_file_is_current_and_the_root_builds_no_bevy_or_wgpu(self):
        crates = {line.split()[0] for line in output("cargo", "tree", "--locked", "--all-features", "--prefix", "none").splitlines() if line}
        self.assertIn("macroquad", crates)
        self.assertEqual([name for name in crates if re.search("bevy|wgpu", name)], [])

    def test_no_package_includes_a_file_of_another(self):
        reference = re.compile(r'(?:#\[path = |include(?:_str|_bytes)?!\(\s*(?:concat!\(\s*)?)"([^"]*)"')
        found = [(file, path) for file in FILES if file.suffix == ".rs" for path in reference.findall(file.read_text())]
        self.assertIn((ROOT / "src/lib.rs", "../README.md"), found)
        self.assertEqual([(file, path) for file, path in found if package_of((file.parent / path).resolve()) != package_of(file)], [])


unittest.main()
