// The engine's weights, in one place. They were set on the development splits of four public question sets
// (docs/research.md).

/** How much a part of the question counts. A plain word counts 1. */
export const TERM = {
  name: 1.2,
  requestWord: 0.2,
  /** Added for the longest words. */
  length: 0.5,
  /** Two neighbouring words, as a share of the lighter. */
  pair: 0.35,
  /** All of the context, against all of the question: more when the question refers back to it. */
  context: 0.25,
  contextReferredTo: 0.8,
  /** The share of a weight that depends on how few passages have the term. */
  rarity: 0.5,
  rarityAmongMany: 0.85,
  /** How well one mention matches, and a related word. Three mentions match fully. */
  once: 0.8,
  related: 0.6,
};

/** What makes a passage relevant. */
export const PASSAGE = {
  /** The share that depends on its best single statement. */
  together: 0.35,
  heading: 0.6,
  /** A section about a named thing, against a whole page about it. */
  entry: 0.8,
  /** A factor for a passage that is all code or fragments. */
  noStatement: 0.4,
  /** A factor for a passage without the word that the question turns on. */
  noCrux: 0.4,
};

/** What makes a name in a passage worth following. */
export const BRIDGE = {
  /** A word of the question stands next to it. */
  cue: 0.35,
  /** Its sentence fits the question. */
  sentence: 0.35,
  oneWord: 0.8,
  unlikely: 0.3,
  ownTitle: 0.8,
  /** How firmly it leads to a page that is nearly titled so, and to one that only mentions it. */
  nearTitle: 0.9,
  mention: 0.35,
};

/** What a passage gains, for a question with one answer. */
export const POINTED = {
  relevance: 0.6,
  newTerms: 0.75,
  /** Its source is about something that the question names. Less when that thing has a source already. */
  aboutness: 0.6,
  aboutnessAgain: 0.3,
  searchRank: 0.15,
  bridge: 0.9,
  /** What it answers of the question beyond the bridge. */
  beyondBridge: 1.5,
  /** Factors: for each bridge taken from the same passage, for a second hop, for a source already chosen. */
  sibling: 0.7,
  secondHop: 0.55,
  sameSource: 0.5,
  /** A factor for a passage that no bridge reaches and that has none of the question's names. */
  stray: 0.5,
  /** Against the first passage's gain: below `least` it is left out, and from `key` it opens the report. */
  least: 0.25,
  key: 0.55,
  /** Against the first passage's relevance: from this it is kept whatever it adds. */
  peer: 0.8,
};

/** What a passage gains, for a broad question. */
export const SURVEY = {
  heading: 0.2,
  searchRank: 0.4,
  ownSite: 0.1,
  aboutness: 0.15,
  centrality: 0.2,
  newTerms: 0.2,
  redundancy: 0.3,
  sameSource: 0.8,
  /** Against the first passage's gain, as for a pointed question. */
  least: 0.3,
  key: 0.65,
};

/** What a sentence gains towards being quoted, beside the question's terms that it adds. */
export const QUOTE = {
  knownTerms: 0.25,
  answerSign: 0.08,
  /** The sentence that introduces a page's subject, more so behind a bridge. */
  definition: 0.08,
  definitionBeyondBridge: 0.12,
  /** The score that a further sentence needs, more so in a passage that is only a step on the way. */
  further: 0.1,
  furtherOnTheWay: 0.2,
};

/** The share of a question that a passage must have for there to be a report. It falls as the question grows. */
export const BAR = { shortest: 0.8, perTerm: 0.07, longest: 0.34, perPhrase: 0.08 };
