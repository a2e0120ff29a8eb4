
// The live slides send each event to Python, and swap in the HTML that comes back.
const KEYS = ["home", "end", ..."\u2192\u2190+-smwrc0ijklqvxa"];
// Of several of these in a row, only the newest matters.
const FLEETING = ["drag", "point", "k", "ping"];
const [slide, controls, gone] = all("#slide, #controls, #gone");
const waiting = [];
const shown = {};
let typeSize, viewBox;
let fromScreen = null; // While the button is down: from the screen to the picture's own points.

// One event is under way at a time, so the slides never fall behind the pointer.
async function send(...event) {
  if (FLEETING.includes(event[0]) && waiting.at(-1)?.[0] === event[0]) waiting.pop();
  waiting.push(event);
  if (root.hasAttribute("aria-busy")) return;
  root.setAttribute("aria-busy", true);
  while (waiting.length) {
    try {
      const body = JSON.stringify(waiting.shift());
      const reply = await fetch(location.pathname, { method: "POST", body });
      if (reply.ok) swap(await reply.json());
      gone.hidden = true;
    } catch {
      gone.hidden = false;
    }
  }
  root.removeAttribute("aria-busy");
}

function swap(parts) {
  if (!parts.slide) return;
  for (const [id, html] of Object.entries(parts)) {
    if (id === "controls") swapControls(html, parts.message);
    else if (html !== shown[id]) document.getElementById(id).innerHTML = shown[id] = html;
  }
  // A note under the picture may come and go, and the axes mustn't shift under the pointer.
  const picture = slide.querySelector("[data-tool] svg");
  if (fromScreen) picture?.setAttribute("viewBox", viewBox);
  else viewBox = picture?.getAttribute("viewBox");
  refit();
}

// Only those that changed, unless a refusal has left one showing the wrong value.
// A field that is in use stays, or its typing or dragging would be cut short.
function swapControls(html, wasRefused) {
  const fresh = document.createRange().createContextualFragment(html).firstChild;
  const [olds, news] = [controls, fresh].map((within) => all("output, label, button", within));
  if (olds.length !== news.length) return controls.replaceChildren(fresh);
  controls.firstChild.className = fresh.className;
  olds.forEach((old, at) => {
    if (old.querySelector(":focus") || (!wasRefused && old.isEqualNode(news[at]))) return;
    const hadFocus = old.matches(":focus");
    old.replaceWith(news[at]);
    if (hadFocus) news[at].focus();
  });
}

// While Q is dragged the type may shrink but not grow, or it would flicker between sizes.
function refit() {
  fit(textOf(slide), fromScreen ? typeSize : all(".playground").length ? 0.9 : undefined);
  typeSize = parseFloat(textOf(slide).style.fontSize);
}

function press(key) {
  if (key === "e") all("[name=query]").forEach((field) => (field.focus(), field.select()));
  else if (KEYS.includes(key)) send("key", key);
  return key === "e" || KEYS.includes(key);
}

// Python is told where the pointer is from the axes' corner, where the first group starts.
const axes = () => slide.querySelector("[data-tool] g")?.getScreenCTM().inverse();
function sendPointer(action, event, matrix) {
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(matrix);
  send(action, [x, y]);
}

slide.addEventListener("pointerdown", (event) => {
  if (event.button || !event.target.closest("[data-tool]")) return;
  document.activeElement.blur();
  slide.setPointerCapture(event.pointerId);
  sendPointer("press", event, (fromScreen = axes()));
});
slide.addEventListener("pointermove", (event) => {
  if (fromScreen) sendPointer("drag", event, fromScreen);
  else if (axes()) sendPointer("point", event, axes());
});
slide.addEventListener("lostpointercapture", () => {
  fromScreen = shown.slide = null;
  send("look", "");
});

controls.addEventListener("input", ({ target }) => {
  if (target.type === "range") send(target.name, target.value);
});
// Letting go of a field gives the keys back to the slides.
controls.addEventListener("change", ({ target }) => {
  target.blur();
  send(target.name, target.value);
});
controls.addEventListener("keyup", ({ target, key }) => {
  if (key === "Escape" && target.matches("input")) target.value = target.defaultValue;
  if (target.name && ["Escape", "Enter"].includes(key)) target.blur();
});
controls.addEventListener("pointerup", ({ target }) => target.type === "range" && target.blur());

addEventListener("resize", refit);
setInterval(send, 2000, "ping");
send("look", "");
