import { createHash } from 'node:crypto';

export const STYLESHEET = `
:root {
  color-scheme: light dark;
  --page: #faf8f4; --card: #ffffff; --wash: #f2eee6; --line: #e0d9cc;
  --text: #24201b; --muted: #675f53; --accent: #9c4410; --on-accent: #ffffff;
  --good: #22693c; --bad: #b3261e;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #171513; --card: #211e1b; --wash: #2b2723; --line: #3c3630;
    --text: #ede8e0; --muted: #a9a092; --accent: #f0a165; --on-accent: #24160a;
    --good: #7fcf9b; --bad: #f4978e;
  }
}
* { box-sizing: border-box; }
body {
  margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 1rem/1.55 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
}
header, main { max-width: 48rem; margin: 0 auto; padding: 1rem 1.25rem; }
header { display: flex; align-items: center; justify-content: space-between; min-height: 4rem; }
main { padding-bottom: 5rem; }
h1, h2, h3 { line-height: 1.25; letter-spacing: -0.01em; }
h1 { font-size: 1.75rem; margin: 0 0 0.75rem; }
a { color: var(--accent); text-underline-offset: 0.15em; }
:focus-visible { outline: 2px solid var(--accent); outline-offset: 2px; }
code, pre, input { font-family: ui-monospace, SFMono-Regular, Menlo, Consolas, monospace; }
code { background: var(--wash); border-radius: 0.3rem; padding: 0.1em 0.35em; font-size: 0.88em; }
pre { background: var(--wash); border-radius: 0.5rem; padding: 0.9rem 1rem; overflow-x: auto; }
pre code { padding: 0; }
.brand { display: flex; gap: 0.5rem; align-items: center; color: inherit; font-weight: 650; text-decoration: none; }
.muted { color: var(--muted); font-size: 0.9rem; }

.card, .sessions { background: var(--card); border: 1px solid var(--line); border-radius: 0.9rem; }
.card { max-width: 29rem; margin: 5vh auto 0; padding: clamp(1.25rem, 5vw, 2rem); }
.card h1 { font-size: 1.4rem; }
.card > :last-child { margin-bottom: 0; }
dl { margin: 1.25rem 0; padding: 0.25rem 1rem 0.9rem; background: var(--wash); border-radius: 0.6rem; }
dt { margin-top: 0.65rem; color: var(--muted); font-size: 0.85rem; }
dd { margin: 0; }
label { display: block; margin: 1.25rem 0 0.4rem; }
input {
  width: 100%; padding: 0.6rem; border: 1px solid var(--muted); border-radius: 0.5rem;
  background: var(--page); color: inherit;
  font-size: 1.3rem; letter-spacing: 0.15em; text-align: center; text-transform: uppercase;
}
button {
  padding: 0.6rem 1.1rem; border: 1px solid var(--line); border-radius: 0.5rem;
  background: transparent; color: inherit; font: inherit; font-weight: 600; cursor: pointer;
}
button:hover { border-color: var(--accent); }
button.primary { border-color: var(--accent); background: var(--accent); color: var(--on-accent); }
header button { padding: 0.25rem 0.75rem; color: var(--muted); font-size: 0.85rem; font-weight: 500; }
.actions { display: flex; gap: 0.75rem; margin-top: 1.25rem; }
.actions button { flex: 1; }
.notice { padding: 0.7rem 1rem; border-left: 3px solid var(--accent); border-radius: 0.3rem; background: var(--wash); }
.notice.error { border-color: var(--bad); }

.sessions { margin: 1.25rem 0; padding: 0; list-style: none; }
.sessions li { padding: 0.9rem 1.25rem; }
.sessions li + li { border-top: 1px solid var(--line); }
.sessions a { color: inherit; font-weight: 600; text-decoration: none; }
.sessions a:hover { color: var(--accent); }
.facts { display: flex; flex-wrap: wrap; gap: 0.1rem 1rem; margin: 0.25rem 0 0; color: var(--muted); font-size: 0.9rem; }
.status, .phase { font-weight: 600; text-transform: capitalize; }
.status::before { content: "\\25CF\\A0"; }
.status.running { color: var(--accent); }
.status.completed { color: var(--good); }
.status.failed { color: var(--bad); }
.prompt { white-space: pre-wrap; }

article { margin-top: 1.5rem; padding-top: 0.5rem; border-top: 1px solid var(--line); font-size: 1.05rem; }
article h1 { margin-top: 1rem; font-size: 1.5rem; }
article h2 { margin-top: 2.25rem; font-size: 1.25rem; }
article li { margin: 0.4rem 0; }
blockquote { margin: 1rem 0; padding-left: 1rem; border-left: 3px solid var(--line); }
table { display: block; overflow-x: auto; overflow-wrap: normal; border-collapse: collapse; }
th, td { padding: 0.45rem 0.75rem; border-bottom: 1px solid var(--line); text-align: start; vertical-align: top; }
main:has(.dataset) { max-width: 80rem; }
.dataset summary { cursor: pointer; }
.dataset blockquote { min-width: 14rem; margin: 0.5rem 0; font-size: 0.9rem; overflow-wrap: anywhere; }
`;

export const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" fill="#c8651f">
<ellipse cx="3.8" cy="10.6" rx="2.3" ry="3"/><ellipse cx="8.8" cy="5.4" rx="2.4" ry="3.3"/>
<ellipse cx="15.2" cy="5.4" rx="2.4" ry="3.3"/><ellipse cx="20.2" cy="10.6" rx="2.3" ry="3"/>
<path d="M12 11c-3.6 0-7 5.5-7 8.2C5 23 9.5 21.2 12 21.2S19 23 19 19.2C19 16.5 15.6 11 12 11z"/></svg>`;

/** The address changes with the content, so browsers can keep it for good. */
const addressOf = (content: string, extension: string): string =>
  `/assets/${createHash('sha256').update(content).digest('hex').slice(0, 12)}.${extension}`;

export const STYLESHEET_PATH = addressOf(STYLESHEET, 'css');
export const ICON_PATH = addressOf(ICON, 'svg');
