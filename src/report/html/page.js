// Adds sorting and filtering to a page that is whole without them.
"use strict";

/**
 * A cell's number if it has one, else its text. Cells with an empty number go last.
 * @param {HTMLTableCellElement} a
 * @param {HTMLTableCellElement} b
 * @param {number} sign
 * @returns {number}
 */
function compareCells(a, b, sign) {
  const [x, y] = [a.dataset.sort, b.dataset.sort];
  if (x === undefined || y === undefined) {
    return sign * collator.compare(a.textContent || "", b.textContent || "");
  }
  return x && y ? sign * (Number(x) - Number(y)) : y.length - x.length;
}
const collator = new Intl.Collator("en", { numeric: true });

/** @param {HTMLTableElement} table */
function makeSortable(table) {
  const headings = Array.from(table.rows[0].cells);
  const body = table.tBodies[0];
  headings.forEach((heading, column) => {
    const button = document.createElement("button");
    button.append(...heading.childNodes);
    heading.append(button);
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((each) => each.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const rows = Array.from(body.rows);
      body.append(...rows.sort((a, b) => compareCells(a.cells[column], b.cells[column], sign)));
    });
  });
}

/**
 * A part of the name or the metric, or a glob on the whole name as --filter takes it.
 * @param {string} wanted
 * @returns {(item: DOMStringMap) => boolean}
 */
function matcherFor(wanted) {
  const escaped = wanted.replace(/[.+^${}()|[\]\\]/g, "\\$&");
  const glob = new RegExp(`^${escaped.replace(/\*+/g, ".*").replace(/\?/g, ".")}$`, "i");
  return ({ name = "", metric = "" }) => glob.test(name) || `${name} ${metric}`.toLowerCase().includes(wanted.toLowerCase());
}

/** @param {HTMLElement} controls */
function startFiltering(controls) {
  const text = /** @type {HTMLInputElement} */ (controls.querySelector("input"));
  const verdict = /** @type {HTMLSelectElement} */ (controls.querySelector("select"));
  const count = /** @type {HTMLOutputElement} */ (controls.querySelector("output"));
  const items = /** @type {NodeListOf<HTMLElement>} */ (document.querySelectorAll("[data-name]"));
  controls.hidden = false;
  const filter = () => {
    const matches = matcherFor(text.value);
    for (const item of items) {
      item.hidden = !matches(item.dataset) || (verdict.value !== "" && item.dataset.verdict !== verdict.value);
    }
    const rows = document.querySelectorAll("#results tbody tr:not([hidden])");
    count.value = `${rows.length} shown`;
  };
  controls.addEventListener("input", filter);
  controls.addEventListener("change", filter);
  // After Back, a browser fills the controls in again, without an event and not always at once.
  for (const event of ["pageshow", "popstate"]) window.addEventListener(event, () => setTimeout(filter));
}

function openWhatIsLinked() {
  const target = document.getElementById(location.hash.slice(1));
  if (!(target instanceof HTMLDetailsElement)) return;
  target.open = true;
  target.scrollIntoView();
}

/** @param {Element} id */
function offerToCopy(id) {
  const button = document.createElement("button");
  button.textContent = "copy";
  button.addEventListener("click", () => {
    getSelection()?.selectAllChildren(id);
    navigator.clipboard?.writeText(id.textContent || "").then(() => { button.textContent = "copied"; }, () => {});
  });
  id.after(" ", button);
}

document.querySelectorAll("table").forEach(makeSortable);
document.querySelectorAll("code.commit").forEach(offerToCopy);
const filters = document.getElementById("filters");
if (filters) startFiltering(filters);
window.addEventListener("hashchange", openWhatIsLinked);
openWhatIsLinked();
