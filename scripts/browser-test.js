// Runs at the end of the report of awkward.toml, and leaves its verdict on the body.
{
  const table = document.querySelector("table.sortable");
  const headings = [...table.tHead.rows[0].cells];
  const index = (name) => headings.findIndex((heading) => heading.querySelector("button").textContent === name);
  const click = (name) => headings[index(name)].querySelector("button").click();
  const cells = (name) => [...table.tBodies[0].rows].map((row) => row.cells[index(name)].textContent);
  const distinct = (name) => [...new Set(cells(name))].join(" ");
  const rises = (numbers) => numbers.every((number, row) => row === 0 || numbers[row - 1] <= number);
  const faults = [];
  const expect = (holds, what) => holds || faults.push(what);

  expect(document.title !== "ran" && cells("rules").some((cell) => cell.startsWith("<")), "labels stay text");

  click("combat.aliens.guard.hp");
  expect(distinct("combat.aliens.guard.hp") === "2 5 10 1000", "numbers sort by value");
  click("combat.aliens.guard.hp");
  expect(distinct("combat.aliens.guard.hp") === "1000 10 5 2", "a second click reverses");
  expect(cells("point").length === 12, "no row is lost");

  click("win");
  expect(rises(cells("win").map(parseFloat)) && cells("win")[0] === "0%", "percentages sort by value");

  click("ttk_s");
  const missing = cells("missing").map(parseFloat);
  expect(rises(missing) && missing.some((share) => share > 50 && share < 100), "lost fights sort after won ones");
  expect(rises(cells("ttk_s").slice(0, missing.lastIndexOf(0) + 1).map(Number)), "won fights sort by time");
  click("ttk_s");
  expect(cells("ttk_s")[0] !== "-" && cells("ttk_s").at(-1) === "-", "empty cells stay last");

  document.body.dataset.verdict = faults.length ? `failed: ${faults.join("; ")}` : "passed";
}
