import type { Anchor, Inline } from './inline.ts';

/** A paragraph or an item of a list, with the number that its list gives it. */
export interface Entry {
  inline: Inline;
  number?: number;
  /** The heading or the line that it stands under. */
  under: string;
}

const TITLE =
  /^\W*(?:\d+\W+)?(?:sources?|references?|bibliography|citations|works cited|(?:foot|end)notes|quellen|fuentes|fontes|références|referencias|источники|出典|参考文献|来源)[\s:：]*$/iu;

export const isSourcesTitle = (text: string): boolean => TITLE.test(text);
export const urlsIn = (anchors: Anchor[]): string[] => anchors.flatMap((anchor) => ('url' in anchor ? anchor.url : []));

/** Lines such as "[1] Title, https://…", of which a paragraph may have many. */
function labelledLines({ text, anchors, lines }: Inline): [string, string[]][] {
  const starts = new Set(lines.map(({ start }) => start));
  const found: [string, string[]][] = [];
  const before = text.slice(0, anchors[0]?.start);
  // In wrapped prose, a mark can begin a line by chance.
  if (before.trim() && !isSourcesTitle(before)) return found;
  for (const anchor of anchors) {
    if ('label' in anchor && starts.has(anchor.start)) found.push([anchor.label, []]);
    else if (found.length === 0) break;
    else if ('url' in anchor) found.at(-1)?.[1].push(anchor.url);
  }
  return found;
}

/** Finds the entries that list sources, and the addresses that they give each label. */
export function findSourceList(
  entries: Entry[],
  isDefined: (label: string) => boolean,
): { listed: Set<Entry>; addresses: Map<string, string[]> } {
  const listed = new Set<Entry>();
  const addresses = new Map<string, string[]>();
  for (const entry of entries) {
    const lines = labelledLines(entry.inline);
    const isTitled = isSourcesTitle(entry.under);
    if (lines.length > 0 && (isTitled || lines.some(([, urls]) => urls.length > 0))) {
      for (const [label, urls] of lines) addresses.set(label, urls);
      listed.add(entry);
    } else if (isTitled && entry.number !== undefined) {
      addresses.set(`${entry.number}`, urlsIn(entry.inline.anchors));
      listed.add(entry);
    }
  }
  if (addresses.size > 0) return { listed, addresses };

  // With no title that is known here, the last numbered list is the one, if it has links and marks need it.
  const isMarked = ({ inline }: Entry) =>
    inline.anchors.some((anchor) => 'label' in anchor && /^\d/.test(anchor.label) && !isDefined(anchor.label));
  const numbered = entries.filter(({ number }) => number !== undefined);
  const last = numbered.slice(
    Math.max(
      0,
      numbered.findLastIndex(({ number }) => number === 1),
    ),
  );
  if (entries.some(isMarked) && !last.some(isMarked) && last.some(({ inline }) => inline.anchors.length > 0)) {
    for (const entry of last) {
      addresses.set(`${entry.number}`, urlsIn(entry.inline.anchors));
      listed.add(entry);
    }
  }
  return { listed, addresses };
}
