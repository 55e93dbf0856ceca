#pragma once

#include <string_view>

namespace tilewave::detail {

/// By this, a later run knows the page for its own.
constexpr std::string_view index_beginning = R"(<!DOCTYPE html>
<html lang="en">
<meta name="generator" content="Tilewave">
)";

constexpr const char* index_template = R"(<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>Cohort</title>
<style>
body { font: 14px/1.3 system-ui, sans-serif; color: #222; background: #fff; margin: 1.5em; }
table { border-collapse: collapse; }
td { border-bottom: 1px solid #ddd; padding: 3px 8px; max-width: 22em; overflow-wrap: break-word; }
th { position: sticky; top: 0; background: #eee; vertical-align: bottom; padding: 0; }
th button { font: inherit; border: 0; background: none; padding: 6px 8px; text-align: left; width: 100%; cursor: pointer; }
th[aria-sort=ascending] button::after { content: " ▲"; }
th[aria-sort=descending] button::after { content: " ▼"; }
img { display: block; width: 96px; height: 64px; object-fit: contain; }
.marked { background: #ffe3a3; }
.failed td { background: #ffd9d9; max-width: none; }
</style>
<h1>{{count}} slide(s), {{marked}} marked, {{failed}} failed</h1>
<p>Click a heading to sort. summary.csv has all columns.</p>
<table>
<thead><tr><th></th><th><button>slide</button></th><th><button>remarks</button></th>
{{#columns}}<th><button>{{.}}</button></th>{{/columns}}</tr></thead>
<tbody>
{{#failures}}
<tr class="failed"><td></td><td>{{name}}</td><td>failed</td><td colspan="{{span}}">{{reason}}</td></tr>
{{/failures}}
</tbody>
<tbody id="slides">
{{#slides}}
<tr><td>{{#has_thumbnail}}<img alt="" src="data:image/jpeg;base64,{{thumbnail}}">{{/has_thumbnail}}</td>
<td data-key="{{name}}"><a href="{{link}}">{{name}}</a></td>
<td data-key="{{remarks}}"{{#has_remarks}} class="marked"{{/has_remarks}}>{{remarks}}</td>
{{#cells}}<td data-key="{{key}}"{{#is_marked}} class="marked"{{/is_marked}}>{{text}}</td>{{/cells}}</tr>
{{/slides}}
</tbody>
</table>
<script>
const slides = document.getElementById("slides");
const headings = [...document.querySelectorAll("th")];
const words = new Intl.Collator(undefined, {numeric: true});
headings.forEach((heading, column) => {
  const button = heading.querySelector("button");
  if (!button) return;
  // Long names may break after an underscore.
  button.replaceChildren(...button.textContent.split(/(?<=_)/).flatMap(
    part => [part, document.createElement("wbr")]));
  button.onclick = () => {
    const sign = heading.ariaSort === "ascending" ? -1 : 1;
    for (const other of headings) other.removeAttribute("aria-sort");
    heading.ariaSort = sign > 0 ? "ascending" : "descending";
    const rows = [...slides.rows].map(row => [row.cells[column].dataset.key, row]);
    const areNumbers = rows.every(([key]) => !isNaN(key));
    // Empty cells come last either way.
    rows.sort(([a], [b]) => !a - !b || sign * (areNumbers ? a - b : words.compare(a, b)));
    slides.append(...rows.map(([, row]) => row));
  };
});
</script>
</html>
)";

}  // namespace tilewave::detail
