
// The written deck shows one slide at a time. Every number is in the page already.
const sections = all("section");
const ks = all("footer [data-ks]").map((line) => line.dataset.ks);
const placeOf = (section) => section.dataset.place.split(" ").map(Number);
const lastChapter = placeOf(sections[sections.length - 1])[0];
const isOffered = (layer) => all(`[data-key="${layer}"]`).length > 0;
const wasOn = (layer) => isOffered(layer) && kept.get(layer) === "true";

let k = ks.find((k) => k === kept.get("k")) ?? all("footer [data-ks]:not([hidden])")[0].dataset.ks;
const layers = { r: wasOn("r"), c: wasOn("c") };
let slides = [];
let current = sections.find(({ dataset }) => dataset.place === kept.get("place")) ?? sections[0];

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
  all("#counter")[0].textContent = `Slide ${slides.indexOf(current) + 1}/${slides.length}`;
  for (const key of Object.keys(layers)) {
    for (const button of all(`[data-key="${key}"]`)) {
      button.hidden = placeOf(current)[0] !== lastChapter;
      button.setAttribute("aria-pressed", layers[key]);
    }
  }
  fit(textOf(current));
  keep({ place: current.dataset.place, k, ...layers });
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

const ACTIONS = {
  "\u2192": () => show(slides.indexOf(current) + 1),
  "\u2190": () => show(slides.indexOf(current) - 1),
  home: () => show(0),
  end: () => show(slides.length),
  "+": () => changeK(1),
  "-": () => changeK(-1),
  r: () => toggle("r"),
  c: () => toggle("c"),
};
function press(key) {
  ACTIONS[key]?.();
  return key in ACTIONS;
}

addEventListener("resize", () => fit(textOf(current)));
addEventListener("beforeprint", () => {
  root.classList.add("printing");
  for (const slide of slides) fit(textOf(slide));
});
addEventListener("afterprint", () => {
  root.classList.remove("printing");
  fit(textOf(current));
});
choose();
