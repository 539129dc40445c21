// Starts a game, and is the page's side of examples/shared/support/web.rs.
// The address may have `game`, and a game's flags: ?game=horde&enemies=5000&ticks=600

const query = new URLSearchParams(location.search);
const isTouchScreen = matchMedia("(pointer: coarse)").matches;
const game = ["horde", "battle"].find((name) => name === query.get("game")) ?? "grass";
// The flags that it takes, with their defaults here. A crowd has one thread, and perhaps a phone's.
const FLAGS = {
  grass: { tufts: null, seed: null, ticks: null },
  battle: { enemies: isTouchScreen ? 3000 : 8000, seed: null, ticks: null },
  horde: { enemies: isTouchScreen ? 10000 : 25000, seed: null, ticks: null },
}[game];

let audio;
let hasFailed = false;

// The first failure is the cause of any others.
function fail(sentence) {
  if (hasFailed) return;
  hasFailed = true;
  say(sentence);
  audio?.close();
  // gl.js asks for its next frame only after this one.
  setTimeout(() => cancelAnimationFrame(animation_frame_timeout));
}

function flagLines() {
  const values = Object.entries(FLAGS).map(([name, usual]) => [name, query.get(name) ?? usual]);
  const flags = values.filter(([, value]) => value !== null).map(([name, value]) => `--${name}=${value}`);
  return [...flags, ...(query.has("ticks") ? ["--json"] : []), ...(game === "grass" && query.has("endless") ? ["--endless"] : [])].join("\n");
}

function pageImports() {
  const memory = (address, length) => new Uint8Array(wasm_memory.buffer, address, length);
  const copyOut = (bytes, address, room) => {
    if (bytes.length <= room) memory(address, room).set(bytes);
    return bytes.length;
  };
  // `unstored` is a save that the store would not take, and is newer than any that it has.
  let [stored, loaded, save, unstored, writing] = [0, 0, null, null, Promise.resolve()];
  return {
    // Ten times as fine as gl.js's own clock, at best.
    now: () => performance.now() / 1000,
    page_flags: (address, room) => copyOut(new TextEncoder().encode(flagLines()), address, room),
    page_load_save() {
      const read = writing.then(() => unstored ?? readSave(game));
      read.then((bytes) => ([save, loaded] = [bytes ?? new Uint8Array(), 1]), () => (loaded = 2));
    },
    page_take_loaded() {
      const outcome = loaded;
      loaded = 0;
      return outcome;
    },
    page_save: (address, room) => copyOut(save, address, room),
    page_store_save(address, length) {
      const bytes = memory(address, length).slice();
      const written = writing.then(() => writeSave(game, bytes));
      writing = written.then(() => ([stored, unstored] = [1, null]), () => ([stored, unstored] = [2, bytes]));
    },
    page_take_stored() {
      const outcome = stored;
      stored = 0;
      return outcome;
    },
    page_fail: (address, length) => fail(`The game stopped: ${new TextDecoder().decode(memory(address, length))}.`),
    page_is_touch_screen: () => isTouchScreen,
  };
}

// A browser allows sound only once the player has done something.
function startSound() {
  if (hasFailed || !wasm_exports.mix_sound) return;
  if (audio) return void audio.resume();
  const frames = 1024;
  audio = new AudioContext();
  const source = audio.createScriptProcessor(frames, 0, 2);
  source.onaudioprocess = ({ outputBuffer }) => {
    const address = wasm_exports.mix_sound(audio.sampleRate);
    const samples = new Float32Array(wasm_memory.buffer, address, 2 * frames);
    for (const side of [0, 1]) {
      outputBuffer.getChannelData(side).set(samples.filter((_, index) => index % 2 === side));
    }
  };
  source.connect(audio.destination);
}

async function download() {
  const response = await fetch(`${game}.wasm`);
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  // A compressed download does not say how long it will be.
  const length = response.headers.has("Content-Encoding") ? 0 : Number(response.headers.get("Content-Length"));
  const [reader, chunks] = [response.body.getReader(), []];
  for (let part, count = 0; !(part = await reader.read()).done; ) {
    chunks.push(part.value);
    count += part.value.length;
    if (length) document.querySelector("#message progress").value = count / length;
  }
  return new Blob(chunks).arrayBuffer();
}

// In place of gl.js's `load`, which tells only the console what went wrong.
async function start() {
  const orFail = (promise, sentence) => promise.catch((error) => fail(`${sentence} (${error.message})`));
  // gl.js gets this same context. Multisampling, which is the default, would blur the edges of sprites and slow a phone.
  if (!document.getElementById("glcanvas").getContext("webgl", { antialias: false })) {
    return fail("This game needs WebGL, which this browser lacks or has switched off.");
  }
  const bytes = await orFail(download(), "The game could not be downloaded. Reload the page to try again.");
  if (hasFailed) return;
  if (new TextDecoder().decode(bytes.slice(0, 4)) !== "\0asm") {
    return fail(`The server sent something else in place of ${game}.wasm, such as an error page. The browser is not at fault.`);
  }
  const compile = async () => WebAssembly.compile(bytes);
  // This is the smallest module with a vector in it.
  const probe = new Uint8Array([0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123]);
  const cause = window.WebAssembly?.validate(probe)
    ? `${game}.wasm is cut off or damaged. Reload the page to try again.`
    : "This browser cannot run the game, which needs WebAssembly with SIMD.";
  const module = await orFail(compile(), cause);
  if (hasFailed) return;

  Object.assign(importObject.env, pageImports());
  add_missing_functions_stabs(module);
  wasm_exports = (await WebAssembly.instantiate(module, importObject)).exports;
  wasm_memory = wasm_exports.memory;
  wasm_exports.main();
  mendInput();
  for (const type of ["keydown", "pointerdown", "pointerup"]) addEventListener(type, startSound);
  canvas.focus();
  document.querySelector("#message").hidden = !hasFailed;
}

// Otherwise the page has said that a script is missing.
if ([window.resize, window.mendInput, window.inStore].every(Boolean)) {
  const lost = () => fail("The browser took the graphics away from the game. Reload the page to play again.");
  // A frame may trip over a lost context before the page is told of it.
  const stop = (error) => (gl?.isContextLost() ? lost() : fail(`The game stopped. Reload the page to try again. (${error.message})`));
  // Scripts that an extension adds have errors of their own.
  const isOurs = (event) => event.error instanceof WebAssembly.RuntimeError || /\/gl\.js$/.test(event.filename);
  addEventListener("error", (event) => isOurs(event) && stop(event));
  canvas.addEventListener("webglcontextlost", lost);
  document.title = `sward: ${game === "grass" ? "meadow" : game}`;
  document.querySelector(`nav a[href$="${game}"]`).setAttribute("aria-current", "page");
  start().catch(stop);
}
