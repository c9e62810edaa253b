// Sorts and searches the table of an Index, and opens the section that a link names.
const index = document.currentScript.parentElement;
const table = index.querySelector("table");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const sectionOf = (row) => document.querySelector(row.querySelector("a").hash);
const numberIn = (cell) => parseFloat(cell.textContent.replaceAll(",", "").replace("−", "-"));

function compare(a, b, direction) {
  if (a.classList.contains("text")) {
    return direction * a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
  }
  const x = numberIn(a);
  const y = numberIn(b);
  // A cell without a number goes last, whichever the direction.
  return isNaN(x) || isNaN(y) ? isNaN(x) - isNaN(y) : direction * (x - y);
}

headings.forEach((heading, column) => {
  heading.addEventListener("click", () => {
    const direction = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", direction > 0 ? "ascending" : "descending");
    rows.sort((a, b) => compare(a.cells[column], b.cells[column], direction));
    table.tBodies[0].append(...rows);
  });
});

index.querySelector("input").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const cells = [...row.cells].filter((cell) => cell.matches(".text") || /[a-z]/.test(cell.textContent));
    const text = cells.map((cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = !words.every((word) => text.includes(word));
    sectionOf(row).hidden = row.hidden;
  }
  const shown = rows.filter((row) => !row.hidden).length;
  index.querySelector("[role=status]").textContent = `${shown} of ${rows.length}`;
});

for (const row of rows) {
  row.querySelector("a").addEventListener("click", () => (sectionOf(row).open = true));
}
const linked = document.getElementById(location.hash.slice(1));
if (linked) linked.open = true;
