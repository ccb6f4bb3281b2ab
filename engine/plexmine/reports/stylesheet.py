"""How a report looks, on a screen and on paper."""

from plexmine.plots.style import BLUE, FAINT_INK, FONT, INK, VERMILION

STYLESHEET = (
    f":root {{ --ink: {INK}; --faint: {FAINT_INK}; --accent: {BLUE}; --alert: {VERMILION}; --font: {FONT}; }}"
    + """
:root { --rule: #dfe3e8; --wash: #f4f6f8; color-scheme: light; }
* { box-sizing: border-box; }
body { margin: 0; background: white; color: var(--ink); font: 16px/1.5 var(--font); overflow-wrap: anywhere; }
main { max-width: 948px; margin: auto; padding: 48px 24px; }
h1, h2, h3, p, figure, dl, dd { margin: 0; }
h1, h2, h3, .findings a { font-family: Georgia, "Liberation Serif", serif; font-weight: normal; }
h1 { font-size: 44px; line-height: 1.15; margin: 4px 0 8px; }
h2 { font-size: 28px; margin-top: 52px; padding-bottom: 6px; border-bottom: 2px solid var(--ink); }
h3 { font-size: 21px; line-height: 1.35; }
a { color: inherit; text-decoration: none; }
a:hover, a:focus { color: var(--accent); text-decoration: underline; }

header p, dt, .evidence, .notes, footer p { color: var(--faint); }
.kicker, .verdict, .summary h3 { font: bold 12px/1.5 var(--font); letter-spacing: .08em; text-transform: uppercase; }
header .kicker, .finding .verdict { color: var(--accent); }
dl { display: flex; flex-wrap: wrap; gap: 12px 36px; margin-top: 20px; padding: 16px 22px; background: var(--wash); }
dt { font-size: 13px; }
dd { font-size: 20px; }

.summary h2 { margin-top: 36px; }
.summary h3 { margin-top: 26px; color: var(--faint); }
.summary ul { margin: 6px 0 0; padding-left: 20px; font-size: 15px; }
.findings { margin: 0; padding: 0; list-style: none; counter-reset: finding; }
.findings li { position: relative; padding: 12px 0 12px 40px; border-bottom: 1px solid var(--rule); }
.findings li::before {
  counter-increment: finding; content: counter(finding);
  position: absolute; left: 0; color: var(--accent); font: bold 18px/1.45 var(--font);
}
.findings a { font-size: 19px; line-height: 1.35; }
.nothing { margin-top: 14px; font-size: 19px; }
.evidence { margin-top: 4px; font-size: 14.5px; }

article { padding: 26px 0; border-bottom: 1px solid var(--rule); }
article:last-child { border: 0; padding-bottom: 0; }
.verdict { color: var(--faint); margin-bottom: 2px; }
.failed .verdict, .caution { color: var(--alert); }
.exhibits { display: flex; flex-wrap: wrap; align-items: center; column-gap: 20px; }
figure { margin: 12px 0 0 -12px; max-width: calc(100% + 12px); overflow-wrap: normal; }
figure .picture.vega-embed { display: block; padding: 0; }
figure .picture summary { opacity: 0; }
.picture svg.marks { max-width: 100%; height: auto; }

.table { margin-top: 14px; max-width: 100%; overflow-x: auto; }
table { border-collapse: collapse; font-size: 13.5px; font-variant-numeric: tabular-nums; overflow-wrap: break-word; }
th, td { padding: 4px 22px 4px 0; text-align: left; vertical-align: top; max-width: 420px; }
th { color: var(--faint); font-weight: normal; vertical-align: bottom; border-bottom: 1px solid #999; }
th:last-child, td:last-child { padding-right: 0; }
td { border-bottom: 1px solid var(--rule); }
.number { text-align: right; }
td.number { white-space: nowrap; }
.notes { margin: 12px 0 0; padding-left: 18px; font-size: 13px; }
.commands { margin-top: 14px; padding: 8px 12px; background: var(--wash); }
code { font: 12.5px/1.7 Menlo, Consolas, "Liberation Mono", monospace; }
code { display: block; white-space: pre-wrap; user-select: all; }
footer p { margin-top: 12px; font-size: 14.5px; }

@page { margin: 16mm; }
@media print {
  main { max-width: none; padding: 0; zoom: .75; }
  h2, .summary h3, .claim { break-after: avoid; }
  article, figure, .table, .notes, .commands, li, footer { break-inside: avoid; }
  .table { overflow: visible; }
  dl, .commands { print-color-adjust: exact; }
  .picture details { display: none; }
}
"""
)
