// The page's side of examples/grass/web.rs. With ?ticks=600 it plays the scripted tour.

miniquad_add_plugin({
  register_plugin(imports) {
    imports.env.grass_tour_ticks = () => Number(new URLSearchParams(location.search).get("ticks"));
  },
});

// A browser allows sound only once the player has done something.
let audio;
function startSound() {
  if (audio || !wasm_exports) return;
  const frames = 1024;
  audio = new AudioContext();
  const source = audio.createScriptProcessor(frames, 0, 2);
  source.onaudioprocess = ({ outputBuffer }) => {
    const address = wasm_exports.grass_mix(audio.sampleRate);
    const samples = new Float32Array(wasm_memory.buffer, address, 2 * frames);
    for (const side of [0, 1]) {
      outputBuffer.getChannelData(side).set(samples.filter((_, index) => index % 2 === side));
    }
  };
  source.connect(audio.destination);
}
addEventListener("keydown", startSound);
addEventListener("pointerdown", startSound);

load("grass.wasm");
