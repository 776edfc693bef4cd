import { type Span, squeeze } from '../../text/words.ts';
import { checkAgainst, type Fault } from '../checks/checks.ts';
import type { Claim, Verdict } from '../results.ts';

/** Text that a caller gave has no `url`. */
export interface SourceText {
  url?: string;
  text: string;
}

export interface Ruling {
  verdict: Verdict;
  /** Absent when it is unchecked. */
  method?: Claim['method'];
  faults: Fault[];
  /** Unbroken spans of the sources, the most telling first. */
  evidence: { url?: string; quote: string }[];
  /** What was left out of this check, and why. */
  notes: string[];
}

const MOST_QUOTES = 3;

/** Where the statement stands as whole sentences. A part of one may have lost its "not" or its "if". */
function findVerbatim(statement: string, text: string): Span | undefined {
  const words = squeeze(statement.replaceAll(' • ', ' ')).replace(/^[“"](.+)[”"]$/, '$1');
  const flat = text.replace(/\s/g, ' ');
  for (let start = flat.indexOf(words); words && start >= 0; start = flat.indexOf(words, start + 1)) {
    const end = start + words.length;
    const begins = start === 0 || /(?:\n|[.!?]["”)]? |[。！？])$/.test(text.slice(Math.max(0, start - 3), start));
    const ends = /^(?:.(?:\n|$)|[.!]\s|[^?]\.(?:\s|$)|[。！])/.test(text.slice(end - 1, end + 2));
    if (begins && ends) return { start, end };
  }
  return undefined;
}

/** Checks against the sources as one text. A quote never runs from one into the next. */
function against(statement: string, sources: SourceText[]): Ruling {
  const { verdict, faults, spans } = checkAgainst(statement, sources.map(({ text }) => text).join('\n'));
  const evidence = spans.flatMap(({ start, end }) => {
    let offset = 0;
    return sources.flatMap(({ url, text }) => {
      const quote = text.slice(Math.max(0, start - offset), Math.max(0, end - offset)).trim();
      offset += text.length + 1;
      return quote ? { url, quote } : [];
    });
  });
  return { verdict, method: 'code', faults, evidence: evidence.slice(0, MOST_QUOTES * sources.length), notes: [] };
}

/** What one or more sources say of a statement, without a model. One that supports it is enough, and so are all together. */
export function ruleInCode(statement: string, sources: SourceText[]): Ruling {
  for (const { url, text } of sources) {
    const span = findVerbatim(statement, text);
    const evidence = span && [{ url, quote: text.slice(span.start, span.end) }];
    if (evidence) return { verdict: 'supported', method: 'quote', faults: [], evidence, notes: [] };
  }
  const each = sources.length > 1 ? sources.map((source) => against(statement, [source])) : [];
  return each.find(({ verdict }) => verdict === 'supported') ?? against(statement, sources);
}
