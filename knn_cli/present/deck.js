
// Shows one slide at a time. Every number is in the page already: nothing is calculated here.
const all = (selector, within = document) => [...within.querySelectorAll(selector)];
const root = document.documentElement;
const sections = all("section");
const ks = all("footer [data-ks]").map((line) => line.dataset.ks);
const placeOf = (section) => section.dataset.place.split(" ").map(Number);
const lastChapter = placeOf(sections[sections.length - 1])[0];
const [LARGEST_TYPE, SMALLEST_TYPE] = [1.1, 0.3];

let k = document.body.dataset.k;
const layers = { r: false, c: false };
let slides = [];
let current = sections.find((section) => !section.hidden);

// Picks the slides for this k, and keeps the place: the last one that is no further on.
function choose() {
  const wanted = Object.keys(layers).filter((key) => layers[key]).join("");
  for (const part of all("[data-ks]")) part.hidden = !part.dataset.ks.split(" ").includes(k);
  for (const section of sections) {
    const isLast = placeOf(section)[0] === lastChapter;
    section.hidden ||= section.dataset.layers !== (isLast ? wanted : "");
  }
  slides = sections.filter((section) => !section.hidden);
  for (const slide of slides) {
    for (const empty of all(".picture:empty", slide)) {
      empty.innerHTML = all(`[data-picture="${empty.dataset.picture}"]:not(:empty)`)[0].innerHTML;
    }
  }
  const here = placeOf(current);
  const isPast = (slide) => placeOf(slide).map((part, at) => part - here[at]).find(Boolean) > 0;
  show(slides.filter((slide) => !isPast(slide)).length - 1);
}

function show(at) {
  current.classList.remove("current");
  current = slides[Math.max(0, Math.min(at, slides.length - 1))];
  current.classList.add("current");
  for (const key of Object.keys(layers)) {
    for (const button of all(`[data-key="${key}"]`)) {
      button.hidden = placeOf(current)[0] !== lastChapter;
      button.setAttribute("aria-pressed", layers[key]);
    }
  }
  fit(current);
}

// The type gets smaller only as far as it must.
function fit(slide) {
  const text = slide.querySelector(".text");
  const spills = () =>
    text.scrollHeight > text.clientHeight + 1 || text.scrollWidth > text.clientWidth + 1;
  for (let size = LARGEST_TYPE; size > SMALLEST_TYPE; size *= 0.96) {
    text.style.fontSize = `${size}rem`;
    if (!spills()) break;
  }
}

function changeK(by) {
  k = ks[ks.indexOf(k) + by] ?? k;
  choose();
}

function toggle(layer) {
  if (!all(`[data-key="${layer}"]:not([hidden])`).length) return;
  layers[layer] = !layers[layer];
  choose();
}

const move = (by) => show(slides.indexOf(current) + by);
const ACTIONS = [
  [["\u2192", "arrowright", "arrowdown", "pagedown", " ", "enter"], () => move(1)],
  [["\u2190", "arrowleft", "arrowup", "pageup", "backspace"], () => move(-1)],
  [["home"], () => show(0)],
  [["end"], () => show(slides.length)],
  [["+", "="], () => changeK(1)],
  [["-", "_"], () => changeK(-1)],
  [["r"], () => toggle("r")],
  [["c"], () => toggle("c")],
  [["t"], () => root.classList.toggle("dark")],
];
const actionFor = (key) => ACTIONS.find(([keys]) => keys.includes(key.toLowerCase()))?.[1];

addEventListener("keydown", (event) => {
  const action = actionFor(event.key);
  const isForButton = event.target.closest("button") && [" ", "Enter"].includes(event.key);
  if (!action || isForButton || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
document.body.addEventListener("click", (event) => {
  const button = event.target.closest("button");
  if (!button) return move(event.clientX < innerWidth / 4 ? -1 : 1);
  actionFor(button.dataset.key)();
  // After a tap, the space bar should turn the page and not press this button again.
  if (event.detail) button.blur();
});
addEventListener("resize", () => fit(current));
addEventListener("beforeprint", () => {
  root.classList.add("printing");
  slides.forEach(fit);
});
addEventListener("afterprint", () => {
  root.classList.remove("printing");
  fit(current);
});

document.body.classList.add("live");
choose();
