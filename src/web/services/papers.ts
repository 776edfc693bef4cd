export interface Paper {
  title: string;
  url: string;
  /** Bare and in lower case, or empty. */
  doi: string;
  abstract: string;
  authors: string[];
  venue: string;
  year?: number;
  citedBy?: number;
  openAccessUrl?: string;
  /** False means only that no index said so. */
  retracted: boolean;
  sources: string[];
}

export const bareDoi = (doi: string): string => doi.toLowerCase().replace(/^https?:\/\/(dx\.)?doi\.org\//, '');

/** A DOI may hold characters that would end a path. */
export const doiUrl = (doi: string): string => `https://doi.org/${doi.replace(/[%#?<>\s]/g, encodeURIComponent)}`;

/** How publishers mark a retracted paper's title. */
export const saysRetracted = (title: string): boolean => /^\[?retracted( article)?\s*[:\]]/i.test(title);

/** Makes one paper of those with the same DOI. What several indexes rank high comes first. */
export function mergePapers(lists: Paper[][]): Paper[] {
  const merged = new Map<string, { paper: Paper; score: number }>();
  for (const list of lists)
    for (const [rank, paper] of list.entries()) {
      const key = paper.doi || paper.url;
      const known = merged.get(key);
      const score = (known?.score ?? 0) + 1 / (rank + 1);
      merged.set(key, { paper: known ? combine(known.paper, paper) : paper, score });
    }
  return [...merged.values()].sort((a, b) => b.score - a.score).map(({ paper }) => paper);
}

const combine = (first: Paper, second: Paper): Paper => ({
  ...first,
  title: first.title || second.title,
  abstract: first.abstract || second.abstract,
  authors: first.authors.length > 0 ? first.authors : second.authors,
  venue: first.venue || second.venue,
  year: first.year ?? second.year,
  citedBy: first.citedBy ?? second.citedBy,
  openAccessUrl: first.openAccessUrl ?? second.openAccessUrl,
  retracted: first.retracted || second.retracted,
  sources: [...new Set([...first.sources, ...second.sources])],
});
