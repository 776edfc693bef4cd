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
  /** All of the context, against all of the question: more when the question refers back to it, or is one thing's name. */
  context: 0.25,
  contextReferredTo: 0.8,
  contextOfSubject: 0.4,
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
  secondHop: 0.45,
  sameSource: 0.5,
  /** A factor for a passage that no bridge reaches and that has none of the question's names. */
  stray: 0.5,
  /** The share of the first passage's gain that it needs: less while the question is open, and beyond a bridge. */
  least: 0.42,
  leastForOpen: 0.5,
  leastBeyondBridge: 0.85,
  /** From this share it opens the report. */
  key: 0.55,
  /** Against the first passage's relevance: from this it is kept whatever it adds. A given source needs less. */
  peer: 0.8,
  given: 0.4,
  /** How many first passages are tried. */
  starts: 5,
  /** Added to `newTerms` when it names the subject of a chosen source. */
  backLink: 0.7,
  /** A factor for a passage that adds no term. */
  echo: 0.7,
  /** What the opening of a page gains beyond a bridge. */
  farOpening: 0.15,
};

/** What a passage gains, for a broad question. */
export const SURVEY = {
  heading: 0.2,
  searchRank: 0.4,
  ownSite: 0.1,
  aboutness: 0.15,
  newTerms: 0.2,
  /** Among the pages on one thing, the central passages are details, so there it counts for little. */
  centrality: 0.5,
  centralityOfSubject: 0.1,
  /** The question fits its page's title, or its own heading. */
  titleFit: 0.5,
  headingFit: 0.25,
  /** It introduces a page that fits. Then the shares of that for a section that fits, and for the page's other parts. */
  opener: 0.9,
  ofSection: 0.9,
  ofPage: { page: 1, lead: 0.8, section: 0.5 },
  /** It has words of the asker's own case. */
  situation: 3,
  /** When advice is wanted: a factor for giving some, and a gain under a heading such as "Limitations" or "Warning". */
  advice: 1.3,
  adviceHeading: 0.5,
  /** Factors: notes on another release, another product, an entry in a reference, no sentence that makes a point. */
  otherRelease: 0.25,
  elsewhere: 0.4,
  entry: 0.55,
  terse: 0.5,
  /** Factors for repeating a point, a source or a section. A page that fits is spared `fitRelief` of its source's. */
  redundancy: 0.3,
  sameSource: 0.8,
  sameSection: 0.7,
  fitRelief: 0.7,
  /** Against the first passage's gain: below `least` it is left out, and from `key` it opens the report. */
  least: 0.2,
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
  /** Key quotes of up to this many characters in all are followed by one more sentence, if it has this score. */
  brief: 600,
  leastMore: 0.02,
  /** For a broad question. */
  advice: 0.15,
  opener: 0.25,
  onSubject: 0.05,
  noPoint: 1,
};

/** The share of a question that a passage must have for there to be a report. It falls as the question grows. */
export const BAR = { shortest: 0.8, perTerm: 0.07, longest: 0.34, perPhrase: 0.08 };
