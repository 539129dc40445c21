// Plays the web build in headless Chromium, and starts it in Firefox. It writes what it saw to target/web-check.

const assert = require("node:assert/strict");
const { execFileSync, execSync, spawn } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const os = require("node:os");
const path = require("node:path");
const { after, before, test } = require("node:test");
const { chromium } = require("playwright-core");

const OUT = "target/web-check";
const DESKTOP = { viewport: { width: 800, height: 450 } };
const PHONE = { viewport: { width: 390, height: 720 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
// Playwright cannot drive Debian's Firefox, so with `relay` in its address the page sends what it says back here.
const RELAY = `<script>
  const relay = (line) => fetch("said?" + encodeURIComponent(line));
  for (const name of ["info", "log", "error"]) console[name] = relay;
  addEventListener("error", (event) => relay("failed: " + event.message));
  const shown = say;
  say = (sentence) => relay("failed: " + sentence) && shown(sentence);
</script>`;
const server = http.createServer((request, response) => {
  if (request.url.startsWith("/said?")) return server.emit("said", decodeURIComponent(request.url.slice(6))), response.end();
  if (request.url.endsWith("&relay")) {
    const page = fs.readFileSync("target/web/index.html", "utf8").replace('<script src="gl.js"', (tag) => RELAY + tag);
    return response.writeHead(200, { "Content-Type": "text/html" }).end(page);
  }
  const file = path.join("target/web", path.basename(decodeURIComponent(request.url.split("?")[0])) || "index.html");
  if (!fs.existsSync(file)) return response.writeHead(404).end();
  response.writeHead(200, { "Content-Type": TYPES[path.extname(file)] ?? "application/octet-stream" }).end(fs.readFileSync(file));
});
const launch = (...args) => chromium.launch({ executablePath: execSync("command -v chromium").toString().trim(), args: [...args, "--disable-quic"] });
let browser;

before(async () => {
  fs.mkdirSync(OUT, { recursive: true });
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  browser = await launch("--use-angle=swiftshader", "--enable-unsafe-swiftshader");
});

after(async () => {
  await browser.close();
  server.close();
});

// A visitor with a fresh profile. The games answer on the console.
async function visit(t, device, context) {
  context ??= await browser.newContext(device);
  t.after(() => context.close());
  const page = await context.newPage();
  page.setDefaultTimeout(60_000);
  const [lines, errors] = [[], []];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("dialog", (dialog) => errors.push(dialog.message()) && dialog.dismiss());
  page.on("console", (message) => (message.type() === "error" ? errors : lines).push(message.text()));
  const answer = async (action, start) => {
    const predicate = (message) => message.text().startsWith(start);
    const [message] = await Promise.all([page.waitForEvent("console", { predicate }), action()]);
    return message.text();
  };
  const go = (query) => page.goto(`http://127.0.0.1:${server.address().port}/${query}`);
  return {
    page, lines, errors, answer, go,
    open: (query, start = "ready") => answer(() => go(query), start),
    press: (key, start) => answer(() => page.keyboard.press(key), start),
    async picture(name, leastBytes = 40_000) {
      const png = await page.screenshot({ path: `${OUT}/${name}.png` });
      assert(png.length > leastBytes, `${name} is not blank`);
      return png;
    },
    // By frames and not by time, since a software renderer is slow.
    play: (frames) => page.evaluate(async (frames) => {
      for (let frame = 0; frame < frames; frame++) await new Promise(requestAnimationFrame);
    }, frames),
    // What the native game makes of the browser's save.
    async totals(save) {
      await answer(save, "saved in this browser");
      const text = await page.evaluate(async () => (await readSave("grass")).toBase64());
      fs.writeFileSync(`${OUT}/grass.save`, text, "base64");
      const flags = ["--headless", "--json", "--ticks", "0", "--load", `${OUT}/grass.save`];
      return JSON.parse(execFileSync("target/release/examples/grass", flags));
    },
  };
}

async function touchScreen({ page, play }) {
  const session = await page.context().newCDPSession(page);
  const send = (type, points) => session.send("Input.dispatchTouchEvent", { type, touchPoints: points.map(([x, y], id) => ({ x, y, id })) });
  return async (from, to, frames) => {
    await send("touchStart", from);
    await send("touchMove", to);
    await play(frames);
    await send("touchEnd", []);
  };
}

const HASHES = fs.readFileSync("tests/fixtures/hashes.txt", "utf8");
for (const [game, flags] of [["grass", "&ticks=600"], ["horde", "&ticks=600&enemies=5000"], ["battle", "&ticks=1500&enemies=1000"]]) {
  test(`${game} gives its native hash, and times its ticks`, async (t) => {
    const { open, errors } = await visit(t, { viewport: { width: 240, height: 180 } });
    const line = JSON.parse(await open(`?game=${game}${flags}`, "{"));
    assert(HASHES.includes(`${game} ${line.hash}\n`), line.hash);
    assert(line.tick_ns > 0);
    assert.deepEqual(errors, []);
  });

  test(`${game} starts and plays in Firefox`, { timeout: 120_000 }, async (t) => {
    const profile = fs.mkdtempSync(path.join(os.tmpdir(), "sward-firefox-"));
    // It is told to use a proxy that is this test's own server, so that it calls on no other host.
    const { port } = server.address();
    const settings = { "webgl.force-enabled": true, "network.proxy.type": 1, "network.proxy.ssl": "127.0.0.1", "network.proxy.ssl_port": port,
      "network.proxy.http": "127.0.0.1", "network.proxy.http_port": port, "network.proxy.failover_direct": false };
    fs.writeFileSync(`${profile}/user.js`, Object.entries(settings).map((pair) => `user_pref(${JSON.stringify(pair).slice(1, -1)});`).join("\n"));
    const few = `${flags.replace(/ticks=\d+/, "ticks=60")}`;
    const address = `http://127.0.0.1:${port}/?game=${game}${few}&relay`;
    const firefox = spawn("firefox-esr", ["--no-remote", "--profile", profile, "--width=400", "--height=400", address], {
      detached: true, stdio: "ignore", env: { ...process.env, HOME: profile },
    });
    t.after(() => {
      process.kill(-firefox.pid, "SIGKILL");
      server.removeAllListeners("said");
      fs.rmSync(profile, { recursive: true, force: true, maxRetries: 5 });
    });
    const line = await new Promise((heard) => server.on("said", (line) => /^(\{|failed)/.test(line) && heard(line)));
    const native = execFileSync(`target/release/examples/${game}`, ["--headless", "--json", ...few.split("&").slice(1).map((flag) => `--${flag}`)]);
    assert(line.includes(JSON.parse(native).hash), line);
  });
}

test("the painter matches the CPU painter on WebGL 1, and levels are fetched", async (t) => {
  // SwiftShader rounds corners to a sixteenth of a pixel, which moves more texel edges than the test allows. Mesa has a GPU's 256th.
  const onMesa = await launch("--use-gl=angle", "--use-angle=gl", "--enable-gpu", "--ignore-gpu-blocklist");
  const { page, errors, lines } = await visit(t, null, await onMesa.newContext({ viewport: { width: 1280, height: 720 } }));
  t.after(() => onMesa.close());
  const html = `<body style="margin: 0"><canvas id="glcanvas" style="width: 100vw; height: 100vh; display: block"></canvas>
    <script>glcanvas.getContext("webgl", { antialias: false })</script><script src="gl.js"></script><script>load("display.wasm")</script>`;
  fs.writeFileSync("target/web/display.html", html);
  const levels = ["Field", "Cave"].map((identifier) => ({ identifier, pxWid: 8, pxHei: 8, layerInstances: [] }));
  fs.writeFileSync("target/web/world.ldtk", JSON.stringify({ defs: {}, levels }));
  fs.writeFileSync("target/web/map #2.tmx", '<map orientation="orthogonal" width="1" height="1" tilewidth="8" tileheight="8"/>');
  const predicate = (message) => message.text().includes(" passed, 0 failed");
  const passed = page.waitForEvent("console", { predicate, timeout: 400_000 });
  const failed = page.waitForEvent("pageerror", { timeout: 0 }).then(() => assert.fail([...lines, ...errors].join("\n")));
  await page.goto(`http://127.0.0.1:${server.address().port}/display.html`);
  await Promise.race([passed, failed]);
  assert(await page.evaluate(() => gl instanceof WebGLRenderingContext));
});

test("keys, the wheel and the mouse", async (t) => {
  const { page, lines, errors, answer, open, press, picture, play, totals } = await visit(t, DESKTOP);
  await open("?tufts=20000");
  const save = () => page.keyboard.press("k");

  await page.mouse.move(500, 250);
  await page.mouse.down();
  await play(8);
  await page.mouse.move(500, -40);
  await page.mouse.up();
  await play(20);
  const swung = await totals(save);
  await page.keyboard.down("d");
  await play(40);
  await page.keyboard.up("d");
  const walked = await totals(save);
  assert(swung.cut > 0 && walked.rustled > swung.rustled);
  assert.equal(walked.cut, swung.cut, "the sword stops when its button is released outside");
  assert.equal(await page.evaluate("audio.state"), "running");

  lines.length = 0;
  for (const keys of ["Control+l", "Control+p", "Alt+t", "Meta+o", "Escape"]) await page.keyboard.press(keys);
  await page.mouse.move(500, 250);
  const zoom = Number((await answer(() => page.mouse.wheel(0, -4), "zoom")).split(" ")[1]);
  assert.deepEqual(lines.filter((line) => !/^(zoom|Unsupported keyboard key)/.test(line)), [], "shortcuts are left to the browser");
  assert(zoom > 2 && zoom < 2.1, `a small scroll zooms from 2 to ${zoom}`);

  await press("p", "signs: paused");
  const paused = await totals(save);
  await answer(() => page.keyboard.down("r"), "signs: paused, rewinding");
  await play(6);
  await page.keyboard.up("r");
  assert((await totals(save)).ticks < paused.ticks, "it rewinds while paused");
  await press("g", "cells shown");
  await picture("desktop");
  await press("h", "signs: paused, [H] show");
  await page.waitForTimeout(3500); // The notice goes, and the signs stay.
  const still = await picture("hidden");
  assert(still.equals(await picture("hidden")), "a paused game does not change");
  await press("l", "the heath");
  await page.waitForTimeout(3500);
  assert(!still.equals(await picture("heath")));
  await press("h", "display shown");
  await page.setViewportSize({ width: 360, height: 400 });
  await play(3);
  await picture("narrow");
  assert.deepEqual(errors, []);
});

test("a save outlasts the page, and reaches another tab", async (t) => {
  const visitor = await visit(t, DESKTOP);
  const { page, errors, open, press, play, totals } = visitor;
  const save = () => page.keyboard.press("k");
  await open("");
  await press("j", "nothing is saved");
  await page.keyboard.press("f");
  await play(15);
  await press("p", "paused");
  const saved = await totals(save);
  assert(saved.burnt > 0 && saved.tufts === 100_000);
  await open("");
  await press("p", "paused");
  await press("j", "loaded");
  assert.deepEqual(await totals(save), saved);

  const other = await visit(t, null, visitor.page.context());
  await other.open("?tufts=1000");
  await other.press("p", "paused");
  const later = await other.totals(() => other.page.keyboard.press("k"));
  await other.page.close();
  await page.bringToFront();
  await press("j", "loaded");
  assert.deepEqual(await totals(save), later);
  assert.deepEqual(errors, []);
});

test("a browser that stores nothing says so", async (t) => {
  const { page, open, press } = await visit(t, DESKTOP);
  await page.addInitScript(() => (indexedDB.open = () => { throw new DOMException("", "SecurityError"); }));
  await open("?tufts=1000");
  await press("k", "the browser would not store");
  await press("j", "loaded");

  await page.addInitScript(() => (indexedDB.open = () => ({})));
  await open("?tufts=1000");
  await press("j", "the browser would not open");
});

test("a key works after a click on the top bar, or Tab", async (t) => {
  const { page, open, press } = await visit(t, DESKTOP);
  await open("?tufts=1000");
  await page.mouse.click(700, 15);
  await press("p", "paused");
  await page.keyboard.press("Tab");
  await press("p", "playing");
});

test("a phone can walk, cut, burn, zoom, compare and save", async (t) => {
  const visitor = await visit(t, PHONE);
  const { page, errors, answer, open, picture, play, totals } = visitor;
  await open("?tufts=20000");
  assert.equal(await page.evaluate("innerWidth"), 390, "the page is not shrunk to fit");
  await play(3);
  await picture("phone");
  const touch = await touchScreen(visitor);
  const tap = (at, frames = 1) => touch([at], [at], frames);
  const [cut, burn, closer, compare, more, save] = [[342, 683], [250, 683], [364, 624], [240, 624], [154, 624], [354, 528]];

  await tap(more);
  const start = await totals(() => tap(save));
  assert.equal(start.cut, 0);
  await touch([[100, 400]], [[140, 400]], 12);
  const walked = await totals(() => tap(save));
  assert(walked.rustled > start.rustled && walked.cut === 0 && walked.burnt === 0, "a drag walks, and does no more");
  await tap(cut, 5);
  await tap(burn, 15);
  const fought = await totals(() => tap(save));
  assert(fought.cut > 0 && fought.burnt > 0);
  await answer(() => tap(closer), "zoom 3");
  await answer(() => touch([[120, 350], [270, 350]], [[145, 350], [245, 350]], 2), "zoom 2");
  await answer(() => tap(compare), "each tuft updates itself");
  await picture("phone-more");

  await answer(() => page.tap("nav a[href$=horde]"), "ready");
  await touch([[100, 400]], [[140, 400]], 10);
  await answer(() => tap([342, 683]), "The door is open");
  await answer(() => page.mouse.click(250, 624), "paused");
  await picture("phone-horde");
  await page.setViewportSize({ width: 720, height: 390 });
  await play(3);
  await picture("phone-sideways");

  await answer(() => page.tap("nav a[href$=battle]"), "ready");
  await play(3);
  await answer(() => tap([360, 300]), "sent");
  await picture("phone-battle", 20_000);
  assert.deepEqual(errors, []);
});

test("a start that fails says why, after a sign of loading", async (t) => {
  const { page, go, open, picture } = await visit(t, PHONE);
  const says = (words) => page.locator("#message", { hasText: words }).waitFor({ state: "visible", timeout: 30_000 });
  const failing = async (file, reply, words) => {
    await page.route(`**/${file}`, reply);
    await go("");
    await says(words);
    await page.unroute(`**/${file}`);
  };
  await failing("grass.wasm", (route) => says("Loading").then(() => route.abort()), "could not be downloaded");
  await picture("failed", 0);
  await failing("grass.wasm", (route) => route.fulfill({ status: 404 }), "HTTP status 404");
  await failing("grass.wasm", (route) => route.fulfill({ body: "<!doctype html>" }), "server sent something else");
  await failing("grass.wasm", (route) => route.fulfill({ body: fs.readFileSync("target/web/grass.wasm").subarray(0, 9999) }), "cut off or damaged");
  await failing("gl.js", (route) => route.abort(), "could not be downloaded");
  await go("?tufts=many");
  await says("--tufts takes a whole number");

  await open("?tufts=1000");
  await page.locator("#message").waitFor({ state: "hidden" });
  await page.addScriptTag({ content: "throw new Error('from an extension')" });
  assert(await page.locator("#message").isHidden(), "another script's error does not stop the game");
  await page.evaluate("gl.getExtension('WEBGL_lose_context').loseContext()");
  await says("took the graphics away");
  await page.addInitScript(() => (HTMLCanvasElement.prototype.getContext = () => null));
  await go("");
  await says("needs WebGL");
});
