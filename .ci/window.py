"""The examples in a real window, driven by real key presses. It needs an X display."""

import array
import json
import os
import queue
import shutil
import subprocess
import tempfile
import threading
import time
import unittest
import zlib
from pathlib import Path

from programs import EXAMPLES, HASHES, ROOT, totals

# Where .ci/steps.sh installs the other packages' programs.
INSTALLED = ROOT / "target/installed"


def xdotool(*words: object) -> None:
    subprocess.run(["xdotool", *map(str, words)], check=True, timeout=30, stdout=subprocess.DEVNULL)


def hold(*keys: str, seconds: float) -> None:
    xdotool("keydown", *keys, "sleep", seconds, "keyup", *keys)


class Window(unittest.TestCase):
    """With no window manager, keys go to the window under the pointer."""

    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def start(self, name: str, *flags: object, **env: str) -> None:
        command = [EXAMPLES / name, *map(str, flags)]
        self.program = self.enterContext(
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=self.folder, env=os.environ | env)
        )
        self.addCleanup(self.program.kill)
        lines, output = queue.Queue(), self.program.stdout
        self.lines = lines
        threading.Thread(target=lambda: [lines.put(line) for line in output], daemon=True).start()
        xdotool("search", "--sync", "--onlyvisible", "--name", "sward", "mousemove", "--window", "%1", 500, 300)

    def expect(self, start: str) -> str:
        while not (line := self.lines.get(timeout=60)).startswith(start):
            pass
        return line

    def press(self, key: str, answer: str) -> None:
        xdotool("key", key)
        self.expect(answer)

    def quit(self) -> None:
        xdotool("key", "Escape")
        self.assertEqual(self.program.wait(timeout=60), 0)

    def play(self, name: str, *flags: object, **env: str) -> None:
        self.start(name, "--json", *flags, **env)
        self.expect("ready")

    def totals(self) -> dict:
        self.quit()
        return json.loads(self.expect("{"))


class Examples(Window):
    def test_every_key_of_the_demo(self):
        self.play("grass")
        hold("d", "space", seconds=1)
        xdotool("click", 3)
        hold("f", seconds=1.5)
        self.press("p", "paused")
        self.press("k", "saved")
        for key, answer in (
            ("o", "each tuft"), ("g", "cells shown"), ("i", "instancing off"), ("z", "zoom 2"), ("x", "zoom 3"),
            ("h", "display hidden"), ("m", "sound off"), ("l", "the heath"), ("t", "slow motion"), ("p", "playing"),
            ("p", "paused"), ("j", "loaded"),
        ):
            self.press(key, answer)
        line = self.totals()
        self.assertTrue(line["rustled"] and line["cut"] and line["burnt"], line)
        self.assertEqual(line["hash"], totals("grass", "--headless", "--ticks", 0, "--load", self.folder / "grass.save")["hash"])

    def test_rewinding_takes_a_swing_back(self):
        self.play("grass")
        hold("space", seconds=0.7)
        xdotool("keydown", "r", "sleep", 3)
        line = self.totals()
        xdotool("keyup", "r")
        self.assertEqual((line["ticks"], line["cut"]), (0, 0))

    def test_shortcuts_are_left_alone_and_a_paused_game_rewinds(self):
        self.play("grass")
        xdotool("sleep", 1, "key", "ctrl+p", "ctrl+l", "alt+t", "click", 4)
        self.assertEqual(self.expect(""), "zoom 4\n")
        self.press("p", "signs: paused")
        xdotool("keydown", "r")
        self.expect("signs: paused, rewinding")
        self.expect("signs: paused, nothing to rewind")
        xdotool("keyup", "r")
        self.assertEqual(self.totals()["ticks"], 0)

    def test_the_tour_in_a_window_gives_the_headless_hash(self):
        self.assertEqual(totals("grass", "--ticks", 600, "--screenshot", self.folder / "tour.png")["hash"], HASHES["grass"])
        self.assertGreater((self.folder / "tour.png").stat().st_size, 50_000)

    def test_walking_rustles_and_a_pause_is_silent(self):
        pipe, settings, peaks = self.folder / "pipe", self.folder / "alsa.conf", []
        os.mkfifo(pipe)
        settings.write_text(f'pcm.!default {{ type file; slave.pcm {{ type null }}; file "{pipe}"; format raw }}')

        def listen():
            with open(pipe, "rb") as sound:
                while tenth_of_a_second := sound.read(4410 * 4):
                    peaks.append(max(map(abs, array.array("h", tenth_of_a_second))))
                    time.sleep(0.1)

        threading.Thread(target=listen, daemon=True).start()
        self.play("grass", ALSA_CONFIG_PATH=str(settings))
        self.press("p", "paused")
        time.sleep(3)
        self.assertEqual(peaks[-5:], [0] * 5)
        peaks.clear()
        self.press("p", "playing")
        hold("s", seconds=3)
        line = self.totals()
        self.assertEqual((line["cut"], line["burnt"]), (0, 0))
        self.assertGreater(max(peaks), 2000)

    def test_bullets(self):
        self.play("bullets")
        xdotool("key", "c", "b")
        hold("w", "space", seconds=2)
        line = self.totals()
        self.assertTrue(line["live"] == 100_000 and line["despawned"] > 0, line)

    def test_the_horde(self):
        self.play("horde", "--enemies", 20_000)
        self.press("e", "The door is open")
        xdotool("key", "g", "z", "z", "x", "p", "sleep", 2, "key", "p")
        hold("d", seconds=2)
        line = self.totals()
        self.assertTrue(line["ticks"] > 10 and line["live"] == 20_000 and line["in_walls"] == 0, line)

    def test_the_battle(self):
        self.play("battle", "--enemies", 5000)
        xdotool("mousemove_relative", "--", -450, -250, "mousedown", 1, "mousemove_relative", 550, 600, "mouseup", 1)
        self.assertNotEqual(self.expect("picked"), "picked 0 squads\n")
        xdotool("click", 3)
        self.expect("sent")
        self.press("p", "paused")
        self.press("p", "playing")
        hold("d", "f", "z", seconds=1)
        self.assertGreater(self.totals()["ticks"], 0)

    def test_the_others_run_until_escape(self):
        for name, *flags in (("minimal",), ("flock",), ("materials",), ("text",), ("embed_hecs",), ("level", ROOT / "assets/horde.tmx"), ("sheet", ROOT / "assets/meadow.json")):
            self.start(name, *flags)
            hold("Right", seconds=1.5)
            self.assertIsNone(self.program.poll())
            self.quit()


class Meadow(Window):
    def play_meadow(self, package: str) -> str:
        """Gives the hash of its tour."""
        program, picture = INSTALLED / package / "bin/meadow", self.folder / "meadow.png"
        self.start(program, "--tufts", 5000, "--screenshot", picture)
        # winit takes keys only with the focus.
        xdotool("search", "--name", "sward", "windowfocus", "--sync", "%1")
        hold("d", "space", "f", seconds=6)
        xdotool("key", "Escape")
        self.assertEqual(self.program.wait(timeout=60), 0)
        self.assertGreater(picture.stat().st_size, 30_000)
        picture.unlink()
        line = totals(program, "--headless", "--ticks", 600, "--screenshot", picture, cwd=self.folder)
        self.assertGreater(picture.stat().st_size, 50_000)
        return line["hash"]


class Wgpu(Meadow):
    def test_wgpu_plays_the_demo(self):
        self.assertEqual(self.play_meadow("wgpu"), HASHES["grass"])


class Bevy(Meadow):
    def test_bevy_plays_the_meadow(self):
        self.assertEqual(self.play_meadow("bevy"), HASHES["bevy"])


class Ggrs(Window):
    def test_a_window_and_a_headless_peer_agree_over_ggrs(self):
        program, flags = INSTALLED / "ggrs/bin/sward_ggrs", ("--ticks", 120, "--tufts", 5000, "--crowd", 200)
        self.start(program, "--json", *flags)
        other = totals(program, "--headless", "--player", 1, *flags)
        self.assertEqual(json.loads(self.expect("{"))["hashes"], other["hashes"])
        self.assertEqual(len(other["hashes"]), 1)


class HotReload(Window):
    def test_an_edited_sheet_shows_and_a_broken_one_is_reported(self):
        assets = Path(shutil.copytree(ROOT / "assets", self.folder / "assets"))
        self.play(ROOT / "target/debug/examples/grass", "--tufts", 5000, "--assets", assets, "--ticks", 300, "--screenshot", "edited.png")
        shutil.copy(assets / "heath.png", assets / "meadow.png")
        self.expect("reloaded meadow\n")
        (assets / "meadow.json").write_text('{"frames": [')
        self.expect("cannot load meadow.json: the JSON is cut off")
        self.assertEqual(self.program.wait(timeout=60), 0)
        red, green = first_pixel(self.folder / "edited.png")[:2]
        self.assertGreater(red, green, "the heath's colours are brown, and the meadow's green")


def first_pixel(png: Path) -> bytes:
    """No PNG filter changes the very first pixel."""
    data = png.read_bytes()
    return zlib.decompressobj().decompress(data[data.index(b"IDAT") + 4 :], 5)[1:]


unittest.main(defaultTest="Examples")
