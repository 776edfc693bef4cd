import MarkdownIt, { type StateBlock, type StateInline, type Token } from 'markdown-it';
import { splitFrontMatter } from '../../documents/markdown.ts';

// Markdown has no footnotes or citation marks. These rules add the tokens `note`, `mark` and `line`.

const NUMBERS = String.raw`[1-9]\d{0,2}(?: ?[-–] ?[1-9]\d{0,2})?`;
const ID = String.raw`(?:[\w-]{1,64}:){0,2}[A-Za-z][\w-]{0,40}\d`;
const LABEL = String.raw`(?:\^[^\s[\],;]{1,80}|${NUMBERS}|${ID})`;
const MARK = String.raw`\[${LABEL}(?:\s*[,;]\s*${LABEL})*\]`;
/** Brackets that go on as a link, as in `[v2](url)` and `[v2][docs]`, are not a mark. */
const MARK_HERE = new RegExp(String.raw`${MARK}(?!\([^\s)]*[/#.]|(?!${MARK})\[)`, 'y');
const NOTE = /^\[(\^[^\s[\]]+)\]:/;

function mark(state: StateInline, silent: boolean): boolean {
  // A silent call measures the text of a link, which may hold brackets.
  if (silent) return false;
  MARK_HERE.lastIndex = state.pos;
  const [found] = MARK_HERE.exec(state.src) ?? [];
  if (!found || state.pos + found.length > state.posMax) return false;
  state.push('mark', '', 0).content = found;
  state.pos += found.length;
  return true;
}

/** Counts from the source, as a code span or a tag can swallow a line feed. `map` is the lines and characters passed. */
function line(state: StateInline, silent: boolean): boolean {
  const length = ['\n', '\\\n'].find((ending) => state.src.startsWith(ending, state.pos))?.length;
  if (silent || !length) return false;
  const [lines, from] = state.tokens.findLast(({ type }) => type === 'line')?.map ?? [0, 0];
  state.pos += length;
  state.push('line', '', 0).map = [lines + state.src.slice(from, state.pos).split('\n').length - 1, state.pos];
  return true;
}

function note(state: StateBlock, first: number, end: number, silent: boolean): boolean {
  const textOf = (at: number) => state.getLines(at, at + 1, Number.POSITIVE_INFINITY, false);
  const [opening, label] = NOTE.exec(textOf(first)) ?? [];
  if (!opening || !label) return false;
  if (silent) return true;
  const lines = [textOf(first).slice(opening.length)];
  for (let at = first + 1; at < end; at += 1) {
    const isIndented = (state.sCount[at] ?? 0) > state.blkIndent;
    const runsOn = !state.isEmpty(at - 1) && !/^(?:[#>|]|[-*+] |\d+\. |```|~~~|\[.*\]:)/.test(textOf(at));
    if (NOTE.test(textOf(at)) || !(state.isEmpty(at) || isIndented || runsOn)) break;
    lines.push(textOf(at));
  }
  state.line = first + lines.length;
  Object.assign(state.push('note', '', 0), { info: label, map: [first, state.line] });
  Object.assign(state.push('inline', '', 0), { content: lines.join('\n').trim(), children: [] });
  return true;
}

const markdown = new MarkdownIt({ html: true, linkify: true });
// A file's name, such as main.py, is not an address.
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
markdown.inline.ruler.before('link', 'mark', mark);
markdown.inline.ruler.before('newline', 'line', line);
markdown.block.ruler.before('reference', 'note', note, { alt: ['paragraph', 'reference'] });

/** `addressOf` gives the address of a definition such as `[1]: https://…`. */
export function tokenize(source: string): { tokens: Token[]; addressOf(label: string): string | undefined } {
  const env: { references?: Record<string, { href: string; title: string }> } = {};
  const { body } = splitFrontMatter(source.replace(/^\ufeff/, '').replace(/\r\n?/g, '\n'));
  const tokens = markdown.parse(body, env);
  return { tokens, addressOf: (label) => env.references?.[markdown.utils.normalizeReference(label)]?.href };
}

/** The labels in one mark: `[1, 3-5]` has four. */
export function labelsOf(mark: string): string[] {
  return mark
    .slice(1, -1)
    .split(/\s*[,;]\s*/)
    .flatMap((label) => {
      const [from = 0, to = 0] = /^(\d+) ?[-–] ?(\d+)$/.exec(label)?.slice(1).map(Number) ?? [];
      return to > from ? Array.from({ length: to - from + 1 }, (_, step) => `${from + step}`) : label;
    });
}
