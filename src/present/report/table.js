// Sorts and filters each table of rows.
for (const table of document.querySelectorAll(".table")) {
  const body = table.querySelector("tbody");
  const rows = Array.from(body.rows);
  const headings = Array.from(table.querySelectorAll("thead th"));
  const valueOf = (cell) => {
    const text = cell.textContent;
    if (cell.dataset.n) return Number(cell.dataset.n);
    if (text === "none" && !cell.classList.contains("axis")) return 0;
    return /^[\d,.]+%?$/.test(text) ? parseFloat(text.replaceAll(",", "")) / (text.endsWith("%") ? 100 : 1) : text;
  };
  headings.forEach((heading, column) => {
    heading.addEventListener("keydown", (event) => event.key === "Enter" && heading.click());
    heading.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const keyed = rows.map((row) => [valueOf(row.cells[column]), row]);
      // An empty cell was not measured, so it goes last either way.
      const order = ([a], [b]) =>
        (a === "") - (b === "") ||
        sign * (typeof a === "number" && typeof b === "number" ? a - b : String(a).localeCompare(b));
      body.append(...keyed.sort(order).map(([, row]) => row));
    });
  });

  const filter = table.querySelector("input");
  const tally = table.querySelector("output");
  const whole = tally.value;
  filter.addEventListener("input", () => {
    const words = filter.value.toLowerCase().split(/\s+/);
    for (const row of rows) {
      const text = Array.from(row.cells, (cell) => cell.textContent).join(" ").toLowerCase();
      row.hidden = !words.every((word) => text.includes(word));
    }
    const shown = rows.filter((row) => !row.hidden).length;
    tally.value = shown < rows.length ? `${shown.toLocaleString("en")} of ${whole}` : whole;
  });
}
