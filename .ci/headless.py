"""The release builds of the examples, through their flags."""

import os
import resource
import signal
import tempfile
import unittest
from pathlib import Path

from programs import HASHES, ROOT, run, totals


class Headless(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def test_the_hashes_are_those_of_the_debug_build(self):
        expected = totals("grass", "--headless")
        self.assertEqual(expected["hash"], HASHES["grass"])
        self.assertEqual(totals("grass", "--headless", "--per-object"), expected)
        for threads in (1, 2, 8):
            for level in ({}, {"SWARD_SIMD": "baseline"}):
                flags, env = ("--headless", "--threads", threads), os.environ | level
                self.assertEqual(totals("grass", *flags, env=env), expected)
                self.assertEqual(totals("bullets", *flags, "--bullets", 5000, env=env)["hash"], HASHES["bullets"])

    def test_a_million_bullets_agree_on_any_number_of_threads(self):
        runs = [totals("bullets", "--headless", "--bullets", 1_000_000, "--ticks", 90, "--threads", k) for k in (1, 8)]
        self.assertEqual((runs[0]["live"], runs[0]), (1_000_000, runs[1]))

    def test_tricks_change_the_storm_alike_on_any_threads_and_vectors(self):
        flags = ("bullets", "--headless", "--bullets", 5000, "--tricks", "--threads")
        runs = [totals(*flags, 1), totals(*flags, 3, env=os.environ | {"SWARD_SIMD": "baseline"}), totals(*flags, 1, env=os.environ | {"SWARD_SIMD": ""})]
        self.assertEqual(runs, [runs[0]] * 3)
        self.assertNotEqual(runs[0]["hash"], HASHES["bullets"])

    def test_careless_play_dies_within_two_minutes_and_good_play_lasts_longer(self):
        # A phone's horde is the smallest of the default ones, and so the easiest. SWARD_ENEMIES sets another.
        flags = ("horde", "--headless", "--enemies", os.environ.get("SWARD_ENEMIES", 10_000), "--tactic")
        careless = [totals(*flags, tactic, "--ticks", 121 * 60)["ticks"] for tactic in ("stand", "charge")]
        self.assertTrue(all(30 * 60 <= ticks <= 120 * 60 for ticks in careless), careless)
        longer = max(careless) * 5 // 4
        self.assertEqual(totals(*flags, "cover", "--ticks", longer)["ticks"], longer)

    def test_the_horde(self):
        self.assertEqual(totals("horde", "--headless", "--enemies", 5000, cwd=self.folder)["hash"], HASHES["horde"])
        line = totals("horde", "--headless", "--ticks", 900, "--level", ROOT / "assets/horde.tmx", cwd=self.folder)
        self.assertEqual((line["live"], line["spawned"] - line["killed"], line["in_walls"]), (50_000, 50_000, 0))
        self.assertTrue(line["killed"] > 0 and 0.8 < line["spacing"] < 1.1, line)

    def test_the_battle(self):
        flags = ("battle", "--headless", "--enemies", 1000, "--ticks", 1500)
        self.assertEqual(totals(*flags)["hash"], HASHES["battle"])
        line = totals(*flags, "--level", ROOT / "assets/horde.tmx", "--seed", 2)
        self.assertTrue(0 < line["red"] <= 1000 and 0 < line["blue"] <= 1000, line)

    def test_a_save_continues_in_a_new_process_and_survives_a_failed_write(self):
        save = self.folder / "half way.save"
        totals("grass", "--headless", "--ticks", 300, "--save", save)

        def fill_the_disk():
            signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
            resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

        failed = run("grass", "--headless", "--ticks", 5, "--save", save, preexec_fn=fill_the_disk)
        self.assertEqual((failed.returncode, list(self.folder.iterdir())), (1, [save]))
        self.assertEqual(totals("grass", "--headless", "--ticks", 300, "--load", save), totals("grass", "--headless"))

    def test_ten_million_tufts(self):
        line = totals("grass", "--headless", "--tufts", 10_000_000, "--ticks", 60)
        self.assertEqual(sum(line["states"].values()), 10_000_000)

    def test_with_no_display_they_say_so_and_write_a_picture(self):
        for name in ("grass", "bullets", "horde", "battle", "text"):
            done = run(name, cwd=self.folder, env={"DISPLAY": ""})
            self.assertRegex(done.stderr, f"no display.*\n.*{name}.png")
            self.assertGreater((self.folder / f"{name}.png").stat().st_size, 5000)

    def test_bad_flags_get_one_line(self):
        for name, *flags in (
            ("grass", "--nonsense"), ("grass", "--tufts", 10**12), ("grass", "--tufts", -1), ("grass", "--seed"),
            ("grass", "--headless", "--load", ROOT / "README.md"), ("bullets", "--bullets", "many"),
            ("horde", "--enemies", -1), ("horde", "--headless", "--level", ROOT / "README.md"), ("level",), ("level", "gone.tmx", "--json"),
            ("battle", "--enemies", 10**7), ("sheet",), ("sheet", ROOT / "README.md", "--json"), ("sheet", ROOT / "assets/font.png", "--frame", 1, "--png", "x"),
        ):
            done = run(name, *flags, cwd=self.folder)
            self.assertEqual((done.returncode, len(done.stderr.splitlines())), (1, 1), done.stderr)

    def test_sheet(self):
        clip = totals("sheet", ROOT / "assets/meadow.json")["clips"][0]
        self.assertEqual(clip, {"name": "idle 0", "frames": [0, 1, 2, 3, 2, 1], "ms": [200] * 6})
        run("sheet", ROOT / "assets/actors.json", "--frame", 2, "--png", self.folder / "frame.png")
        self.assertEqual((self.folder / "frame.png").read_bytes()[16:24], bytes([0, 0, 0, 20, 0, 0, 0, 26]))

    def test_the_assets_are_what_the_generator_makes(self):
        run("make_assets", self.folder)
        files = lambda folder: {path.name: path.read_bytes() for path in folder.iterdir()}
        self.assertTrue(files(self.folder) == files(ROOT / "assets"))


unittest.main()
