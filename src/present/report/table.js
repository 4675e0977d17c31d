// Sorts and filters each table of rows.
const SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const UNITS = { "": 1, k: 1024, m: 1024 ** 2, "%": 0.01 };
// A longer table would print on many pages.
const MOST_PRINTED = 30;

// A number as it is typed or shown: 1024, 1,024, 1k, 0,5, 50%, 1e-7 or 3×10⁻⁷. Anything else is NaN.
const numberIn = (text) => {
  const plain = text
    .replace(/(^|×)10(?=[⁻⁰¹²³⁴-⁹])/, (_, times) => (times ? "e" : "1e"))
    .replace(/[⁰¹²³⁴-⁹]/g, (digit) => SUPERSCRIPTS.indexOf(digit))
    .replace(/[⁻−]/g, "-");
  const [, digits, unit] = plain.match(/^(-?[\d.,]*\d(?:e[-+]?\d+)?)([km%]?)$/) ?? [];
  const hasThousands = /^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(digits);
  return Number(digits?.replaceAll(",", hasThousands ? "" : ".")) * UNITS[unit];
};

// What a cell shows, and the number that it stands for.
const valueOf = (text, exact, isAxis) => ({
  text: text.toLowerCase(),
  number: exact ? Number(exact) : text === "none" && !isAxis ? 0 : numberIn(text),
});

// A number must be the cell's whole value, to the four digits that are shown, or a whole word of a name.
// Any other word may be a part of its text.
const matches = (value, word) => {
  const number = numberIn(word);
  if (Number.isNaN(number)) return value.text.includes(word);
  if (Number.isNaN(value.number)) return wordsIn(value.text).includes(word);
  const slack = Number.isInteger(value.number) && /^[\d,]+$/.test(value.text) ? 0 : 5e-4;
  return Math.abs(number - value.number) <= slack * Math.abs(number);
};

const wordsIn = (text) => text.toLowerCase().split(/,?(?:[\s=:_]+|$)/).filter(Boolean);

// The tests of a row that a text asks for. A column's name before or after a value holds that value to that column.
const conditionsIn = (text, columns, rows) => {
  const words = wordsIn(text);
  const among = (some, word) => (row) => some.some((column) => matches(column.of(row), word));
  const anywhere = (word) => {
    const onAxes = among(columns.filter((column) => column.isAxis), word);
    return rows.some(onAxes) ? onAxes : among(columns.slice(1), word);
  };
  const conditions = [];
  for (let place = 0, loose = null; place < words.length; place++) {
    const named = columns.flatMap((column) => column.names.map((name) => ({ column, name })));
    const here = named.filter(({ name }) => name.every((part, more) => part === words[place + more]));
    const [longest] = here.sort((a, b) => b.name.length - a.name.length);
    if (!longest) {
      loose = words[place];
      conditions.push(anywhere(loose));
      continue;
    }
    place += longest.name.length - 1;
    const alike = here.filter(({ name }) => name.length === longest.name.length).map(({ column }) => column);
    const [before, after] = [loose, words[place + 1]].map((word) => word && among(alike, word));
    if (before && (rows.some(before) || !after) && !(after && rows.some(after))) conditions.splice(-1, 1, before);
    else if (after) conditions.push(after), place++;
    loose = null;
  }
  return conditions;
};

for (const table of document.querySelectorAll(".table")) {
  const body = table.querySelector("tbody");
  const rows = Array.from(body.rows);
  const headings = Array.from(table.querySelectorAll("thead th"));
  const namesOf = (element) => element.dataset.names.split("|").map(wordsIn);
  const columns = headings.map((heading, place) => {
    const isAxis = heading.classList.contains("axis");
    const of = (row) => valueOf(row.cells[place].textContent, row.cells[place].dataset.n, isAxis);
    return { names: namesOf(heading), isAxis, of };
  });
  for (const fixed of table.querySelectorAll("data")) {
    columns.push({ names: namesOf(fixed), isAxis: true, of: () => valueOf(fixed.value, null, true) });
  }

  headings.forEach((heading, place) => {
    heading.addEventListener("click", () => {
      const sign = heading.ariaSort === "ascending" ? -1 : 1;
      for (const other of headings) other.ariaSort = null;
      heading.ariaSort = sign > 0 ? "ascending" : "descending";
      const keyed = rows.map((row) => [columns[place].of(row), row]);
      // An empty cell was not measured, so it goes last either way.
      const order = ([a], [b]) =>
        (a.text === "") - (b.text === "") ||
        sign * (Number.isNaN(a.number - b.number) ? a.text.localeCompare(b.text) : a.number - b.number);
      body.append(...keyed.sort(order).map(([, row]) => row));
    });
  });

  const filter = table.querySelector("input");
  const tally = table.querySelector("output");
  const whole = tally.value;
  const update = () => {
    const conditions = conditionsIn(filter.value, columns, rows);
    for (const row of rows) row.hidden = !conditions.every((holds) => holds(row));
    const shown = rows.filter((row) => !row.hidden).length;
    tally.value = shown < rows.length ? `${shown.toLocaleString("en")} of ${whole}` : whole;
    table.classList.toggle("long", shown > MOST_PRINTED);
  };
  filter.addEventListener("input", update);
  update();
}
