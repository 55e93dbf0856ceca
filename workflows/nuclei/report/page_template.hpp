#pragma once

namespace tilewave::detail {

/// report.html, for mustache.
constexpr const char* page_template = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
      content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">
<style>
body { font: 15px/1.4 system-ui, sans-serif; color: #222; background: #fff; }
body { max-width: 1240px; margin: 2em auto; padding: 0 1em; }
h1, td { overflow-wrap: anywhere; }
h2 { border-bottom: 1px solid #ddd; margin-top: 1.6em; }
.row { display: flex; flex-wrap: wrap; gap: 18px 24px; align-items: flex-start; }
figure { margin: 0; max-width: 100%; }
figcaption, small { color: #555; font-size: 13px; }
img { display: block; max-width: 100%; border: 1px solid #ddd; }
section figure { margin-top: 8px; }
section .row { gap: 0 16px; }
section .row figure { width: 402px; }
.marked, :checked ~ * .plain { display: none; }
:checked ~ * .marked { display: block; }
.fact b { display: block; font-size: 26px; }
.feature { width: 220px; overflow-wrap: anywhere; }
svg text { font-size: 11px; fill: #555; }
th { text-align: left; font-weight: normal; color: #555; padding-right: 1.5em; vertical-align: top; }
summary { cursor: pointer; margin: 1em 0; }
</style>
<title>{{title}}</title>
<h1>{{title}}</h1>
<div class="row">{{#facts}}<div class="fact"><b>{{value}}</b>{{name}}</div>{{/facts}}</div>
{{#warnings}}
<p><b>{{.}}</b></p>
{{/warnings}}
<table>
{{#classes}}
<tr><th>{{name}}</th><td>{{value}}</td></tr>
{{/classes}}
</table>
<h2>Overview</h2>
<section>
<input type="checkbox" id="density">
<label for="density">Show the density of nuclei in yellow, what was searched in blue, and the crops</label>
{{#overview}}{{>picture}}{{/overview}}
</section>
<h2>Crops</h2>
<section>
<input type="checkbox" id="outlines" checked>
<label for="outlines">Show the outlines{{#has_dab}}: positive nuclei in red, and the others in green{{/has_dab}}</label>
<div class="row">{{#crops}}{{>picture}}{{/crops}}</div>
<p><small>These are chosen among up to twelve places across the tissue.</small></p>
</section>
<h2>Features</h2>
{{^has_nuclei}}
<p>There are no nuclei.</p>
{{/has_nuclei}}
{{#has_nuclei}}
<div class="row">{{#features}}{{>histogram}}{{/features}}</div>
{{#has_more}}
<details><summary>All other features</summary>
<div class="row">{{#more_features}}{{>histogram}}{{/more_features}}</div>
</details>
{{/has_more}}
<p><small>In brackets are the quartiles. Bars leave out half a percent at either end.</small></p>
{{/has_nuclei}}
<h2>Parameters</h2>
<table>
{{#settings}}
<tr><th>{{name}}</th><td>{{value}}</td></tr>
{{/settings}}
</table>
<h2>Timing</h2>
<p>{{seconds}} s on {{ranks}} rank(s), in {{megabytes}} MB of memory. {{skipped}} of {{tiles}} tiles were skipped.
The workers spent most on:</p>
<table>
{{#codelets}}
<tr><th>{{value}}&nbsp;s</th><td>{{name}}</td></tr>
{{/codelets}}
</table>
</html>
)";

constexpr const char* picture_template =
    R"(<figure><img class="plain" alt="{{caption}}" src="data:image/jpeg;base64,{{plain}}">
<img class="marked" alt="{{caption}}" src="data:image/jpeg;base64,{{marked}}">
<figcaption>{{caption}}</figcaption></figure>
)";

constexpr const char* histogram_template = R"(<figure class="feature">{{name}}
<svg width="220" height="88" role="img" aria-label="Histogram"><path fill="#6a4c9c" d="{{bars}}"/>
<text y="85">{{lowest}}</text><text x="220" y="85" text-anchor="end">{{highest}}</text></svg>
<figcaption>median {{median}} ({{lower_quartile}} to {{upper_quartile}})</figcaption></figure>
)";

}  // namespace tilewave::detail
