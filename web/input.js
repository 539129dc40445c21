// Mends what miniquad's gl.js makes of the browser's events. These listeners capture, so they come before its own.

function mendInput() {
  const before = (type, listener) => addEventListener(type, listener, { capture: true, passive: false });

  // Shortcuts, function keys and Tab are the browser's.
  before("keydown", (event) => {
    if (event.ctrlKey || event.altKey || event.metaKey || /^(F\d+|Tab)$/.test(event.key)) event.stopPropagation();
    else if (event.target !== canvas && event.key !== "Shift" && !(event.key === "Enter" && event.target.closest?.("a"))) {
      // gl.js listens only on the canvas, so a key that went elsewhere is sent there again.
      event.preventDefault();
      canvas.focus();
      canvas.dispatchEvent(new KeyboardEvent("keydown", event));
    }
    // macOS reports no release while Command is down.
    if (event.key === "Meta") wasm_exports.focus(false);
  });
  canvas.addEventListener("blur", () => wasm_exports.focus(false));

  // While the focus is outside the page, no key can reach it.
  const hint = () => (document.querySelector("#unfocused").hidden = document.hasFocus() || isTouchScreen);
  for (const type of ["focus", "blur"]) addEventListener(type, hint);
  hint();

  // So that a release is heard wherever it happens.
  canvas.addEventListener("pointerdown", (event) => {
    if (event.pointerType === "mouse") canvas.setPointerCapture(event.pointerId);
  });
  // One that was missed all the same shows in the next move.
  const release = (event) => {
    const { x, y } = mouse_relative_position(event.clientX, event.clientY);
    for (const [button, bit] of [[0, 1], [2, 2]]) {
      if (!(event.buttons & bit)) wasm_exports.mouse_up(x, y, into_sapp_mousebutton(button));
    }
  };
  before("mouseup", release);
  before("mousemove", release);

  // A notch is 100 pixels or three lines, and is sent as 1,000, since only whole numbers get through.
  before("wheel", (event) => {
    if (event.target !== canvas) return;
    event.preventDefault();
    event.stopPropagation();
    const notches = event.deltaY / [100, 3, 1][event.deltaMode];
    // A pinch on a trackpad comes as a slow wheel with Ctrl.
    wasm_exports.mouse_wheel(0, -1000 * notches * (event.ctrlKey ? 3 : 1));
  });
}
