
// What the written deck and the live slides share: type that fits, the keys, and the theme.
// Each of them adds `press`, which acts on a key and says whether it is one of theirs.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const root = document.documentElement;
// In rem. The smallest is 28 pixels on a 1080p screen, and each page is cut to fit it.
const TYPE_SIZES = [1.1, 1.03, 0.96, 0.9, 0.84, 0.78, 0.73, 0.69, 0.65, 0.62];
const SAME_KEYS = {
  "\u2192": ["arrowright", "arrowdown", "pagedown", " ", "enter"],
  "\u2190": ["arrowleft", "arrowup", "pageup", "backspace"],
  "+": ["="],
  "-": ["_"],
};
const SHIFTED = { ArrowUp: "i", ArrowLeft: "j", ArrowDown: "k", ArrowRight: "l" };

// What a reload must keep is written in the address, after the #.
const kept = new URLSearchParams(location.hash.slice(1));
function keep(values) {
  for (const [name, value] of Object.entries(values)) kept.set(name, value);
  history.replaceState(null, "", `#${kept}`);
}

// The type gets smaller only as far as it must. Only then are long sums and names broken.
function fit(text, largest = TYPE_SIZES[0]) {
  const fitsAt = (size) => {
    text.style.fontSize = `${size}rem`;
    return text.scrollHeight <= text.clientHeight && text.scrollWidth <= text.clientWidth;
  };
  [false, true].some((isTight) => {
    text.classList.toggle("tight", isTight);
    return TYPE_SIZES.some((size) => size <= largest && fitsAt(size));
  });
}
const textOf = (slide) => slide.querySelector(".text");

function act(key) {
  if (key === "t") keep({ dark: root.classList.toggle("dark") });
  else if (key !== "f") return press(key);
  else if (document.fullscreenElement) document.exitFullscreen();
  else root.requestFullscreen?.();
  return true;
}

addEventListener("keydown", (event) => {
  const key = (event.shiftKey && SHIFTED[event.key]) || event.key.toLowerCase();
  const isForButton = event.target.closest("button") && [" ", "enter"].includes(key);
  const isForField = event.target.closest("input, select");
  if (isForButton || isForField || event.ctrlKey || event.metaKey || event.altKey) return;
  const usual = Object.keys(SAME_KEYS).find((name) => SAME_KEYS[name].includes(key));
  if (act(usual ?? key)) event.preventDefault();
});
document.body.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  // After a tap, the space bar should turn the page and not press this button again.
  if (event.detail) button?.blur();
  if (button) act(button.dataset.key);
  else if (!document.querySelector(".playground, #controls :focus")) {
    act(event.clientX < innerWidth / 4 ? "\u2190" : "\u2192");
  }
});
root.classList.toggle("dark", kept.get("dark") === "true");
document.body.classList.add("running");
