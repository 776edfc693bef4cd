import type { Micros } from '../money.ts';
import type { Column, Reading, Subject } from './datasets/table.ts';
import type { Depth } from './depth.ts';
import type { Ports, Snapshot } from './ports.ts';
import type { Draft } from './report/draft.ts';
import type { Finding, Lead, Notebook, Passage, Question, ResearchState } from './state.ts';

/** What an engine is given for each of its steps. */
export interface Desk {
  state: Readonly<ResearchState>;
  budget: Micros;
  depth: Depth;
  ports: Ports;
  /** The one part of the state that an engine may change. */
  notebook: Notebook;
  /** Tells the report's reader something. A later notice on a topic replaces the earlier. */
  notice(topic: string, text: string): void;
  /** Records a statement that failed its checks. It stays in the trace, and out of the report. */
  reject(statement: string, reason: string): void;
}

export interface Proposal {
  /** New parts of the outline. */
  questions: Question[];
  /** What to search and read next, best first. The harness drops repeats and what the budget cannot carry. */
  leads: Lead[];
}

/** The cells of one row that the rules left empty, and a source that may fill them. */
export interface Blanks {
  snapshot: Snapshot;
  subject: Subject;
  columns: Column[];
}

/** The judgement in research. The harness owns the loop, the budget, the quotes and the citations. */
export interface Engine {
  readonly name: string;
  /** Splits a prompt, or later guidance, into questions. */
  outline(text: string, desk: Desk): Promise<Omit<Question, 'id'>[]>;
  /** The money that searching and reading pages must leave for the engine's own work. */
  holdBack(desk: Desk): Micros;
  plan(desk: Desk): Promise<Proposal>;
  /** The passages of a source that may bear on a question, or on a name that is being followed. */
  extract(
    snapshot: Snapshot,
    focus: { question: Question; about?: string },
    desk: Desk,
  ): Promise<Omit<Passage, 'questionId' | 'sourceId' | 'rank'>[]>;
  /** The evidence, best first, and the passages that are worth keeping for later cycles. */
  judge(desk: Desk): Promise<{ findings: Finding[]; keep: Passage[] }>;
  /** Arranges the session's claims into the body of a report. */
  write(desk: Desk): Promise<Draft>;
  /** For each of the blanks, in order, the values found in its source, by column name. Each is asked only once. */
  readCells?(blanks: Blanks[], desk: Desk): Promise<Record<string, Reading>[]>;
}
