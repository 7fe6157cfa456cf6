export const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f6f7f9; --card: #fff; --text: #1a1f29; --soft: #566070; --line: #dfe3e9;
  --link: #1753b8; --bar: #4a7fd6; --good: #1d7a48; --bad: #b3261e; --warn: #8a5a00;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #12151b; --card: #1b2029; --text: #e7eaf0; --soft: #a0a9b8; --line: #303744;
    --link: #8db6ff; --bar: #5b8fe3; --good: #5ecb8d; --bad: #ff8d85; --warn: #e8b551;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0 auto; padding: 2rem 1rem; max-width: 72rem;
  font: 15px/1.5 system-ui, sans-serif; background: var(--page); color: var(--text);
}
h1 { margin: 0; font-size: 1.7rem; line-height: 1.2; overflow-wrap: anywhere; }
h2 { margin: 0 0 .6rem; font-size: 1.1rem; }
p { margin: .4rem 0; overflow-wrap: anywhere; }
a { color: var(--link); text-decoration: none; }
a:hover, p a { text-decoration: underline; }
nav { display: flex; flex-wrap: wrap; gap: .3rem 1.2rem; margin-top: .6rem; }
main, .pair, dl { display: grid; gap: 1rem; }
main { margin-top: 1.2rem; grid-template-columns: minmax(0, 1fr); }
.pair { grid-template-columns: repeat(auto-fit, minmax(min(24rem, 100%), 1fr)); }
dl { margin: 0; grid-template-columns: repeat(auto-fit, minmax(9rem, 1fr)); }
section, dl div { padding: 1rem 1.2rem; background: var(--card); border: 1px solid var(--line); border-radius: 10px; }
dd { margin: 0; font-size: 1.6rem; font-weight: 650; }
dt, .soft, thead th { color: var(--soft); }
.good { color: var(--good); } .bad { color: var(--bad); } .warn { color: var(--warn); }
table { width: 100%; border-collapse: collapse; table-layout: fixed; font-variant-numeric: tabular-nums; }
th, td { padding: .35rem .8rem .35rem 0; text-align: left; vertical-align: top; font-weight: 400; overflow-wrap: break-word; }
thead th { font-size: .85rem; font-weight: 600; }
.list tbody tr { border-top: 1px solid var(--line); }
.narrow { width: clamp(5.5rem, 12vw, 9rem); }
.number { width: 5.5rem; padding-right: 0; text-align: right; }
.chart th, .chart td { padding-block: .2rem; vertical-align: middle; }
.chart th { width: 9rem; }
.bar { height: .9rem; border-radius: 3px; background: currentColor; }
.bar.plain { color: var(--bar); }
ul, ol { margin: 0; padding: 0; list-style: none; }
ol li + li::before { content: "→ "; color: var(--soft); }
summary { cursor: pointer; color: var(--soft); }
@media (max-width: 30rem) { body { padding: 1rem .5rem; font-size: 14px; } section { padding: .8rem; } }
@media print { body { background: none; } nav { display: none; } tr { break-inside: avoid; } }
`;
