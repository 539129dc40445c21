// Plays the web build in headless Chromium.

const assert = require("node:assert");
const { execSync } = require("node:child_process");
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { chromium } = require("playwright-core");

const TYPES = { ".html": "text/html", ".js": "text/javascript", ".wasm": "application/wasm" };
const server = http.createServer((request, response) => {
  const file = path.join("target/web", path.basename(request.url.split("?")[0]) || "index.html");
  response.writeHead(200, { "Content-Type": TYPES[path.extname(file)] }).end(fs.readFileSync(file));
});

async function main() {
  await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
  const browser = await chromium.launch({
    executablePath: execSync("command -v chromium").toString().trim(),
    args: ["--use-angle=swiftshader", "--enable-unsafe-swiftshader", "--disable-quic"],
  });
  const page = await browser.newPage({ viewport: { width: 800, height: 450 } });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
  const after = async (action, start) => {
    const predicate = (message) => message.text().startsWith(start);
    const [message] = await Promise.all([page.waitForEvent("console", { predicate, timeout: 120_000 }), action()]);
    return message.text();
  };
  const open = (query, start) => after(() => page.goto(`http://127.0.0.1:${server.address().port}/${query}`), start);
  const press = (key, answer) => after(() => page.keyboard.press(key), answer);
  const pausedPicture = async () => {
    await page.waitForTimeout(4000); // The notice fades.
    return page.screenshot();
  };

  await open("", "ready");
  await press("p", "paused");
  await press("h", "display hidden");
  const still = await pausedPicture();
  assert(still.equals(await pausedPicture()), "a paused game does not change");
  await press("l", "the heath");
  const heath = await pausedPicture();
  assert(heath.length > 20_000 && !heath.equals(still), "the picture changes with the level");
  await press("h", "display shown");
  await press("p", "playing");
  for (const key of ["d", "Space", "f"]) await page.keyboard.press(key, { delay: 700 });
  await page.screenshot({ path: "target/web-check.png" });
  assert.equal(await page.evaluate("audio.state"), "running");

  const { hash } = JSON.parse(await open("?ticks=600", "{"));
  assert(fs.readFileSync("tests/fixtures/hashes.txt", "utf8").includes(`grass ${hash}\n`), `the tour's hash is ${hash}`);
  assert.deepEqual(errors, []);
  await browser.close();
  server.close();
  console.log(`the browser's tour gives the native hash, ${hash}`);
}

main().catch((error) => {
  console.error(error);
  process.exit(1);
});
