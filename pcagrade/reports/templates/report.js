// Only a page of rows is ever in the document, which keeps a class of thousands quick.
const PAGE = 200;
const rows = JSON.parse(document.getElementById("rows").textContent);
const [search, more, count] = ["search", "more", "count"].map((id) => document.getElementById(id));
const headers = [...document.querySelectorAll("#students th")];
const collator = new Intl.Collator(undefined, { numeric: true });
let limit = PAGE;

function rowElement(row) {
  const element = document.createElement("tr");
  headers.forEach((header, column) => {
    const cell = element.insertCell();
    cell.className = header.className;
    if (header.querySelector("button")) cell.textContent = row[column] ?? "";
    else if (row[column]) {
      for (const [text, file] of [["feedback", "feedback.html"], ["work", "work.txt"]]) {
        const href = `students/${encodeURIComponent(row[0])}/${file}`;
        cell.append(Object.assign(document.createElement("a"), { href, textContent: text }), " ");
      }
    }
  });
  return element;
}

function draw() {
  const wanted = search.value.trim().toLowerCase();
  const found = rows.filter((row) => row.slice(0, -1).join("\n").toLowerCase().includes(wanted));
  document.querySelector("#students tbody").replaceChildren(...found.slice(0, limit).map(rowElement));
  count.textContent = `${Math.min(limit, found.length)} of ${found.length} shown.`;
  more.hidden = found.length <= limit;
}

headers.forEach((header, column) =>
  header.querySelector("button")?.addEventListener("click", () => {
    const sign = header.ariaSort === "ascending" ? -1 : 1;
    for (const other of headers) other.ariaSort = null;
    header.ariaSort = sign > 0 ? "ascending" : "descending";
    const compare = header.className === "number" ? (a, b) => (a ?? -1) - (b ?? -1) : collator.compare;
    rows.sort((a, b) => sign * compare(a[column], b[column]));
    draw();
  }),
);
search.addEventListener("input", draw);
more.addEventListener("click", () => {
  limit += 5 * PAGE;
  draw();
});
draw();
