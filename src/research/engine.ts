import type { Span } from '../text/words.ts';
import type { Depth } from './depth.ts';
import type { Ports, Snapshot } from './ports.ts';
import type { Claim } from './results.ts';
import type { Lead, Passage, Question, ResearchState } from './state.ts';

/** What an engine is given for each of its steps. It changes none of it. */
export interface Desk {
  state: Readonly<ResearchState>;
  depth: Depth;
  ports: Ports;
}

/** A place in a source. Engines point at evidence; only the harness copies it. */
export interface Pointer extends Span {
  sourceId: string;
}

export interface Finding extends Pick<Claim, 'importance' | 'confidence'> {
  questionId: string;
  quote: Pointer;
  /** The quote that led to this one. */
  via?: Pointer;
  /** Independent sources that say the same. */
  agreeing: Pointer[];
  /** Sources that say otherwise. */
  opposing: Pointer[];
}

export type Entry =
  /** A label names the question that the entry answers, where its section has several. */
  | { kind: 'quote'; claimId: string; label?: string }
  | { kind: 'dispute'; claimIds: string[]; label?: string }
  /** A remark about the report itself. It states nothing about the subject. */
  | { kind: 'remark'; text: string };

export interface Section {
  heading: string;
  entries: Entry[];
}

/** The judgement in research. The harness owns the loop, the budget, the quotes and the citations. */
export interface Engine {
  readonly name: string;
  /** How this engine's reports are labelled, and what their reader must know. */
  readonly product: { label: string; caveat: string };
  /** Splits a prompt, or later guidance, into questions. */
  outline(text: string, desk: Desk): Promise<Omit<Question, 'id'>[]>;
  /** What to search and read next, best first. The harness drops repeats and what the budget cannot carry. */
  plan(desk: Desk): Promise<Lead[]>;
  /** The passages of a source that may bear on a question, or on a name that is being followed. */
  extract(
    snapshot: Snapshot,
    focus: { question: Question; about?: string },
    desk: Desk,
  ): Promise<Omit<Passage, 'questionId' | 'sourceId' | 'rank'>[]>;
  /** The evidence, best first, and the passages that are worth keeping for later cycles. */
  judge(desk: Desk): Promise<{ findings: Finding[]; keep: Passage[] }>;
  /** Arranges the session's claims into the body of a report. */
  write(desk: Desk): Promise<Section[]>;
}
