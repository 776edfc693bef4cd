import type { ParsedDocument } from '../../../documents/document.ts';
import { nameKey } from '../rows/names.ts';
import { languageOf } from '../values/locale.ts';
import type { Fact, Heading, Line } from './facts.ts';
import { labelFacts } from './labels.ts';
import { structuredFacts } from './structured.ts';
import { tableFacts } from './tables.ts';

/** A document's facts, found once, since it is asked for many cells. */
export interface Catalogue {
  /** The document's own, which decides how its figures and dates are read. */
  language: string;
  facts: Fact[];
  /** By the key of a name: the facts in its row, its column or its section, each with where the name starts. */
  byName: Map<string, { fact: Fact; namedAt: number }[]>;
}

/** Text files, PDFs and many pages write a list as paragraphs with a mark. */
const BULLET = /^[-–•*▪] (?=\S)/;

function linesOf({ text, blocks }: ParsedDocument): Line[] {
  let outline: (Heading & { level: number })[] = [];
  return blocks.map(({ kind, start, end, level = 1 }) => {
    if (kind === 'heading') outline = outline.filter((heading) => heading.level < level);
    const written = text.slice(start, end);
    const line: Line = { kind, start, end, text: written, headings: outline };
    if (kind === 'paragraph' && BULLET.test(written))
      return { ...line, kind: 'item', text: written.replace(BULLET, '') };
    if (kind === 'heading') outline = [...outline, { text: line.text, start, level }];
    return line;
  });
}

function build(document: ParsedDocument): Catalogue {
  const lines = linesOf(document);
  const facts = [...tableFacts(lines), ...structuredFacts(lines), ...labelFacts(lines)];
  const byName: Catalogue['byName'] = new Map();
  for (const fact of facts) {
    const owner = fact.key ?? (fact.group ? { text: fact.group, start: fact.start } : undefined);
    for (const { text, start } of [owner ?? [], fact.headings.slice(-2)].flat()) {
      const key = nameKey(text);
      const named = byName.get(key) ?? [];
      named.push({ fact, namedAt: start });
      byName.set(key, named);
    }
  }
  return { language: languageOf(document), facts, byName };
}

const catalogues = new WeakMap<ParsedDocument, Catalogue>();

export function catalogueOf(document: ParsedDocument): Catalogue {
  const catalogue = catalogues.get(document) ?? build(document);
  catalogues.set(document, catalogue);
  return catalogue;
}
