// Adds zoom, search and a detail line to each flame graph, by mouse and by keyboard.
"use strict";

const letterWidth = 7.3;

/**
 * @typedef {object} Box
 * @property {SVGSVGElement} element
 * @property {number} x
 * @property {number} width Both are shares of the whole graph.
 * @property {Box | undefined} caller
 * @property {Box[]} callees
 */

/**
 * The fullest that fits. A name may lose its start, and a figure is whole or absent.
 * @param {DOMStringMap} data
 * @param {number} pixels
 * @returns {string}
 */
function labelFor({ function: name = "", bare = "", arrow = "", change = "" }, pixels) {
  const room = Math.floor((pixels - 6) / letterWidth) - arrow.length;
  for (const ending of [change && " " + change, ""]) {
    const left = room - ending.length;
    const whole = [name, bare].find((each) => each.length <= left);
    if (whole || left >= 4) return arrow + (whole || "…" + bare.slice(1 - left)) + ending;
  }
  return pixels > 2 * letterWidth ? arrow : "";
}

/**
 * Each box comes after its caller, which is the last one in the row above.
 * @param {SVGSVGElement} graph
 * @returns {Box[]}
 */
function boxesOf(graph) {
  /** @type {Box[]} */
  const stack = [];
  return Array.from(graph.querySelectorAll("svg"), (element) => {
    while (stack.length > 0 && stack[stack.length - 1].element.y.baseVal.value >= element.y.baseVal.value) stack.pop();
    /** @type {Box} */
    const box = { element, x: Number(element.dataset.x), width: Number(element.dataset.width), caller: stack[stack.length - 1], callees: [] };
    box.caller?.callees.push(box);
    stack.push(box);
    return box;
  });
}

/** @param {Element} figure */
function startFlameGraph(figure) {
  const graph = /** @type {SVGSVGElement} */ (figure.querySelector("svg"));
  const search = /** @type {HTMLInputElement} */ (figure.querySelector("input"));
  const found = /** @type {HTMLOutputElement} */ (figure.querySelector("output"));
  const detail = /** @type {HTMLElement} */ (figure.querySelector(".detail"));
  const boxes = boxesOf(graph);
  const all = boxes[0];
  let zoomed = all;
  let current = all;

  const draw = () => {
    const scale = figure.clientWidth / zoomed.width;
    for (const { element, x, width } of boxes) {
      const left = Math.max(x - zoomed.x, 0) * scale;
      const pixels = Math.min(x + width - zoomed.x, zoomed.width) * scale - left;
      element.setAttribute("display", pixels > 0.01 ? "inline" : "none");
      element.setAttribute("x", String(left));
      element.setAttribute("width", String(Math.max(pixels - 1, 0.5)));
      /** @type {Element} */ (element.lastElementChild).textContent = labelFor(element.dataset, pixels);
    }
  };
  /** @param {Box} box */
  const describe = (box) => { detail.textContent = box.element.querySelector("title")?.textContent || ""; };
  /** @param {Box} box */
  const zoomTo = (box) => { zoomed = box; draw(); };
  /** @param {Box | undefined} box */
  const moveTo = (box) => {
    if (!box) return;
    if (box.element.getAttribute("display") === "none" || box === zoomed.caller) zoomTo(box);
    current.element.tabIndex = -1;
    current = box;
    box.element.tabIndex = 0;
    box.element.focus();
  };

  for (const box of boxes) {
    box.element.tabIndex = box === all ? 0 : -1;
    box.element.setAttribute("role", "button");
    for (const event of ["mousemove", "focus"]) box.element.addEventListener(event, () => describe(box));
    box.element.addEventListener("click", () => { moveTo(box); zoomTo(box); });
  }
  graph.addEventListener("keydown", (event) => {
    const siblings = current.caller?.callees || [];
    const place = siblings.indexOf(current);
    /** @type {Record<string, () => void>} */
    const actions = {
      ArrowUp: () => moveTo(current.caller),
      ArrowDown: () => moveTo([...current.callees].sort((a, b) => b.width - a.width)[0]),
      ArrowLeft: () => moveTo(siblings[place - 1]),
      ArrowRight: () => moveTo(siblings[place + 1]),
      Enter: () => zoomTo(current),
      Escape: () => zoomTo(all),
    };
    if (!(event.key in actions)) return;
    event.preventDefault();
    actions[event.key]();
  });

  /** @param {Box} box */
  const matches = (box) => search.value !== "" && (box.element.dataset.function || "").toLowerCase().includes(search.value.toLowerCase());
  search.addEventListener("input", () => {
    for (const box of boxes) box.element.classList.toggle("found", matches(box));
    found.value = search.value && `${boxes.filter(matches).length} found; Enter goes to the widest`;
  });
  search.addEventListener("keydown", (event) => {
    if (event.key === "Enter") moveTo(boxes.filter(matches).sort((a, b) => b.width - a.width)[0]);
  });
  figure.querySelector("button")?.addEventListener("click", () => zoomTo(all));
  figure.querySelectorAll("p").forEach((each) => { each.hidden = false; });
  graph.setAttribute("width", "100%");
  new ResizeObserver(draw).observe(figure);
  draw();
}

document.querySelectorAll(".flame").forEach(startFlameGraph);
