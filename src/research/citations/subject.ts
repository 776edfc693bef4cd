import { statementsIn } from '../drafts/cited.ts';
import { readDraft } from '../drafts/read-draft.ts';
import { pageAddress } from './pages.ts';

/** A statement, and what it says that it rests on. */
export interface Cited {
  text: string;
  urls: string[];
  sourceText?: string;
  /** The labels of marks that lead to no address. */
  unresolved: string[];
  line?: number;
  isInference?: boolean;
}

/** What a check is of. */
export interface Subject {
  statements: Cited[];
  /** Each page to read, with the first line of the draft that links to it. */
  links: Map<string, number | undefined>;
  /** What will not be checked. */
  warnings: string[];
}

const LINES_NAMED = 12;

const unique = <Item>(items: Item[]): Item[] => [...new Set(items)];

function atLines(what: string, places: { line: number }[]): string[] {
  const lines = unique(places.map(({ line }) => line));
  const named = `${lines.slice(0, LINES_NAMED).join(', ')}${lines.length > LINES_NAMED ? ' and more' : ''}`;
  return places.length > 0 ? [`${what}: ${places.length}, on line${lines.length > 1 ? 's' : ''} ${named}.`] : [];
}

export function subjectOfClaims(claims: { text: string; urls: string[]; sourceText?: string }[]): Subject {
  const statements = claims.map((claim) => ({ ...claim, urls: unique(claim.urls.map(pageAddress)), unresolved: [] }));
  const links = new Map(statements.flatMap(({ urls }) => urls.map((url) => [url, undefined])));
  return { statements, links, warnings: [] };
}

export function subjectOfDraft(markdown: string): Subject {
  const draft = readDraft(markdown);
  const all = statementsIn(draft.blocks);
  const statements = all
    .filter(({ citations }) => citations.length > 0)
    .map(({ citations, ...statement }) => ({
      ...statement,
      urls: unique(citations.flatMap(({ url }) => (url ? pageAddress(url) : []))),
      unresolved: unique(citations.flatMap(({ url, label }) => (!url && label ? label : []))),
    }));
  const links: Subject['links'] = new Map();
  for (const { url, line } of [
    ...draft.links,
    ...statements.flatMap(({ urls, line }) => urls.map((url) => ({ url, line }))),
  ]) {
    if (!links.has(pageAddress(url))) links.set(pageAddress(url), line);
  }
  const uncited = all.filter(({ citations }) => citations.length === 0);
  const html = draft.blocks.filter((block) => block.kind === 'html' && !/^\s*<!--.*-->\s*$/s.test(block.text));
  const warnings = [
    ...atLines('Statements that cite nothing, and were not checked', uncited),
    ...atLines('Blocks of HTML, which were not read', html),
  ];
  return { statements, links, warnings };
}
