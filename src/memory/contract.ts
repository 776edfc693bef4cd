export const SEARCH_MODES = ['hybrid', 'semantic', 'keyword'] as const;
export type SearchMode = (typeof SEARCH_MODES)[number];

export const MEMORY_STATES = ['active', 'forgotten', 'superseded'] as const;
export type MemoryState = (typeof MEMORY_STATES)[number];

/** The claim that a memory was saved from. It is a copy, so it outlives the session. */
export interface MemorySource {
  sessionId: string;
  claimId: string;
  url: string;
  quote: string;
}

/** What a version of a memory says, and who said it. */
export interface Note {
  content: string;
  tags?: string[];
  writtenBy?: string;
  /** The writer's own label for its conversation. */
  sessionId?: string;
  source?: MemorySource;
}

export interface NewMemory extends Note {
  /** Make no short form. */
  noOptimize?: boolean;
  /** Store it even if it is a duplicate. */
  force?: boolean;
}

export interface Memory extends Note {
  id: string;
  tags: string[];
  /** The short form of a long `content`. */
  short?: string;
  createdAt: Date;
  state: MemoryState;
  /** When it was forgotten or superseded. */
  retiredAt?: Date;
  /** The id of its first version, which all of its versions share. */
  historyId: string;
}

/** What it lacks is made up: a new id, the present time, and a history of its own. */
export type Imported = Note & Partial<Memory>;

/** An active memory that is close to a new one. */
export interface Neighbour {
  memory: Memory;
  /** From 0 to 1: the cosine, or with no vectors the share of words in common. */
  score: number;
  /** Why it is no duplicate. */
  differsIn: 'number' | 'name' | 'date' | 'negation' | 'wording';
}

/** For a duplicate, `memory` is the one that was there. `notes` say what was done by a fallback, and why. */
export type Written =
  | { outcome: 'stored'; memory: Memory; neighbour?: Neighbour; notes: string[] }
  | { outcome: 'identical'; memory: Memory }
  | { outcome: 'similar'; memory: Memory; score: number };

/** All must hold. */
export interface Filters {
  /** Every one of them. */
  tags?: string[];
  writtenBy?: string;
  sessionId?: string;
  /** Inclusive. */
  since?: Date;
  /** Exclusive. */
  until?: Date;
}

export interface MemorySearch extends Filters {
  query: string;
  limit: number;
  mode?: SearchMode;
}

export interface Found {
  /** Best first. `score` is the cosine, where there is one. */
  matches: { memory: Memory; score: number | null }[];
  /** How the search was made, which `notes` explain when it is not as asked. */
  mode: SearchMode;
  notes: string[];
}

export interface Listing extends Filters {
  limit: number;
  /** Active unless given. */
  state?: MemoryState | 'all';
  /** The `cursor` of the last entry that was read. */
  cursor?: string;
}

export interface Listed {
  /** Newest first. */
  entries: { memory: Memory; cursor: string }[];
  hasMore: boolean;
  /** On all pages. */
  total: number;
}

/**
 * Each user's memories. Bad input throws VALIDATION_ERROR, and an id that is unknown or another user's throws
 * MEMORY_NOT_FOUND.
 */
export interface Memories {
  write(ownerId: string, memory: NewMemory): Promise<Written>;
  /** In order, so that a later one can be the duplicate of an earlier one. */
  writeMany(ownerId: string, memories: NewMemory[]): Promise<Written[]>;
  search(ownerId: string, search: MemorySearch): Promise<Found>;
  list(ownerId: string, listing: Listing): Promise<Listed>;
  /** In any state. `history` holds all of its versions, itself included, oldest first. */
  get(ownerId: string, id: string): Promise<{ memory: Memory; history: Memory[] }>;
  /** Takes an active memory out of search and lists, until it is restored. */
  forget(ownerId: string, id: string): Promise<void>;
  /** Replaces an active memory. The new version inherits nothing but the history. */
  supersede(ownerId: string, oldId: string, note: Note): Promise<{ memory: Memory; notes: string[] }>;
  /** Makes a version the active one. Gives the id of the version that it displaced, if any. */
  restore(ownerId: string, id: string): Promise<{ displacedId?: string }>;
  /** Deletes a memory with all of its versions, and gives their ids. */
  erase(ownerId: string, id: string): Promise<string[]>;
  /** Takes in exported memories with their ids, times and states. One that is there already is left as it is. */
  import(ownerId: string, memories: Imported[]): Promise<{ imported: number; skipped: number }>;
}
