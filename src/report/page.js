// A cell sorts by the numbers in its data-key, or else by its text. Empty cells go last either way.
const words = new Intl.Collator("en", { numeric: true });
const keyOf = (cell) => {
  const text = cell.dataset.key ?? cell.textContent;
  const numbers = text.split(" ").map(Number);
  return { text, numbers: numbers.some(Number.isNaN) ? null : numbers };
};
const compare = (a, b) =>
  a.numbers && b.numbers
    ? a.numbers.map((number, index) => number - b.numbers[index]).find(Boolean) ?? 0
    : !a.numbers - !b.numbers || words.compare(a.text, b.text);

for (const table of document.querySelectorAll("table.sortable")) {
  const [body, headings] = [table.tBodies[0], [...table.tHead.rows[0].cells]];
  const rows = [...body.rows];
  headings.forEach((heading, column) =>
    heading.addEventListener("click", () => {
      const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
      headings.forEach((other) => other.removeAttribute("aria-sort"));
      heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
      const keys = rows.map((row) => ({ row, ...keyOf(row.cells[column]) }));
      keys.sort((a, b) => !a.text - !b.text || sign * compare(a, b));
      body.replaceChildren(...keys.map((key) => key.row));
    }),
  );
}
