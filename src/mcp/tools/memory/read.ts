import { z } from 'zod';
import { MEMORY_STATES, SEARCH_MODES } from '../../../memory/contract.ts';
import { hidesMatch } from '../../../memory/short-form.ts';
import { paginate } from '../../paging.ts';
import { cursor } from '../../parameters.ts';
import { presentMemory, presentScore, STORED_TEXT } from '../../present/memory.ts';
import { pageSummary } from '../../present/reading.ts';
import { defineTool, READ_ONLY } from '../../tool.ts';
import { filters, filtersOf, id, raw } from './parameters.ts';

export const memorySearch = defineTool({
  name: 'memory_search',
  title: 'Search memory',
  description:
    "Finds what the user's agents have stored, by words and by meaning, best first. Use it at the start of a task, " +
    'and before asking the user what they may have said before. Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({
    query: z.string().trim().min(1).max(2000).describe('A question or some keywords.'),
    k: z.int().min(1).max(50).default(10).describe('The most matches to give.'),
    mode: z.enum(SEARCH_MODES).default('hybrid').describe('By meaning, by keyword, or by both.'),
    raw,
    ...filters,
    cursor,
  }),
  async run(args, { memory, caller, profile }) {
    const { query } = args;
    const found = await memory.search(caller.userId, { query, limit: args.k, mode: args.mode, ...filtersOf(args) });
    const matches = found.matches.map(({ memory, score }) => ({
      ...presentMemory(hidesMatch(query, memory) ? { ...memory, short: undefined } : memory, args.raw),
      score: presentScore(score),
    }));
    return paginate({
      subject: 'memory matches',
      cursor: args.cursor,
      pageBytes: profile.pageBytes,
      lists: [matches],
      present: (take, truncated) => ({
        summary: pageSummary([`Matches: ${matches.length}.`, ...found.notes].join(' '), truncated),
        ...STORED_TEXT,
        mode: found.mode,
        notes: found.notes,
        complete_matches: !truncated,
        matches: take(matches),
      }),
    });
  },
});

export const memoryList = defineTool({
  name: 'memory_list',
  title: 'List memories',
  description: "Lists the user's memories, newest first. To find a particular one, use memory_search. Spends nothing.",
  annotations: READ_ONLY,
  input: z.object({
    limit: z.int().min(1).max(200).default(50).describe('The most memories on a page.'),
    cursor,
    raw,
    state: z
      .enum([...MEMORY_STATES, 'all'])
      .default('active')
      .describe('Only memories in this state.'),
    ...filters,
  }),
  async run(args, { memory, caller, profile }) {
    const listing = { limit: args.limit, cursor: args.cursor, state: args.state, ...filtersOf(args) };
    const { entries, hasMore, total } = await memory.list(caller.userId, listing);
    const pageOf = (shown: typeof entries) => {
      const next = hasMore || shown.length < entries.length ? shown.at(-1)?.cursor : undefined;
      return {
        summary: pageSummary(`Memories: ${total}.`, next !== undefined),
        ...STORED_TEXT,
        total,
        memories: shown.map((entry) => presentMemory(entry.memory, args.raw)),
        cursor: next ?? null,
        next_cursor: next,
        truncated: next !== undefined,
        complete_memories: next === undefined,
      };
    };
    // Only the size of the page is left to `paginate`: its own cursors would not survive a write between two pages.
    const { memories } = paginate({
      subject: 'memories',
      cursor: undefined,
      pageBytes: profile.pageBytes,
      lists: [entries],
      present: (take) => pageOf(take(entries)),
    });
    return pageOf(entries.slice(0, memories.length));
  },
});

export const memoryGet = defineTool({
  name: 'memory_get',
  title: 'Read a memory',
  description:
    'Gives one memory in full, even if it was forgotten or superseded, and its other versions, oldest first. ' +
    'Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({ id, cursor }),
  async run(args, { memory, caller, profile }) {
    const found = await memory.get(caller.userId, args.id);
    const versions = [found.memory, ...found.history.filter(({ id }) => id !== found.memory.id)];
    const presented = versions.map((version) => ({ ...presentMemory(version, true), state: version.state }));
    const [asked, history] = [presented.slice(0, 1), presented.slice(1)];
    return paginate({
      subject: 'memory history',
      cursor: args.cursor,
      pageBytes: profile.pageBytes,
      lists: [asked, history],
      present: (take, truncated) => ({
        summary: pageSummary(`This memory is ${found.memory.state}. Other versions: ${history.length}.`, truncated),
        ...STORED_TEXT,
        memory: take(asked)[0],
        current_id: versions.find(({ state }) => state === 'active')?.id ?? null,
        complete_history: !truncated,
        history: take(history),
      }),
    });
  },
});
