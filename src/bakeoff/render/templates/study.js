const table = document.querySelector("#dataset-table");
const rows = [...table.tBodies[0].rows];
const headings = [...table.tHead.rows[0].cells];
const detailsOf = (row) => document.querySelector(row.querySelector("a").hash);

function compare(a, b, direction) {
  if (!("value" in a.dataset)) {
    return direction * a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
  }
  const [x, y] = [Number(a.dataset.value), Number(b.dataset.value)];
  // A missing score goes last, whichever the direction.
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

document.querySelector("#datasets input").addEventListener("input", (event) => {
  const words = event.target.value.toLowerCase().split(/\s+/);
  for (const row of rows) {
    const cells = [...row.querySelectorAll(".text, .failed")];
    const text = cells.map((cell) => cell.textContent.toLowerCase()).join(" ");
    row.hidden = detailsOf(row).hidden = !words.every((word) => text.includes(word));
  }
  const shown = rows.filter((row) => !row.hidden).length;
  document.querySelector("#datasets [role=status]").textContent = `${shown} of ${rows.length}`;
});

for (const row of rows) {
  row.querySelector("a").addEventListener("click", () => (detailsOf(row).open = true));
}
const linked = document.getElementById(location.hash.slice(1));
if (linked) linked.open = true;
