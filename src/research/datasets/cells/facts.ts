import type { Block } from '../../../documents/document.ts';
import type { Span } from '../../../text/words.ts';
import type { CellMethod } from '../table.ts';

export interface Heading {
  text: string;
  start: number;
}

/** A value that a document's layout gives a label. Its span is the text that shows both. */
export interface Fact extends Span {
  method: CellMethod;
  value: string;
  label: string;
  /** The label that this one is listed under, as "Area" is for "land". */
  group?: string;
  /** In a table, the head of the other axis: an entity, a year or a plan. For structured data, the item's name. */
  key?: Heading;
  /** In a table, the header above the heads of its rows. */
  corner?: string;
  /** The plan that a price is for. */
  plan?: string;
  /** Outermost first. */
  headings: Heading[];
}

/** A block with its text, and the headings above it. */
export interface Line extends Span {
  kind: Block['kind'];
  text: string;
  headings: Heading[];
}
