import { setImmediate as yieldToOthers } from 'node:timers/promises';
import type { Desk, Engine } from './engine.ts';
import type { Haul } from './executor.ts';
import type { Steering } from './results.ts';
import { addSource } from './sources.ts';
import type { PageLead, Question, ResearchState, SourceRecord } from './state.ts';

const MOST_QUESTIONS = 24;
const LONGEST_BACKLOG = 300;

type Focus = Pick<PageLead, 'questionId' | 'about' | 'rank'>;

/** Takes what the user gave and what a cycle brought into the session's state. */
export function createIntake(state: ResearchState, engine: Engine, desk: Desk) {
  const { snapshots, signal } = desk.ports;
  const placeOf = (questionId: string, sourceId: string, start: number) => `${questionId} ${sourceId} ${start}`;
  const held = new Map(state.passages.map((it) => [placeOf(it.questionId, it.sourceId, it.start), it]));
  const mined = new Set<string>();
  const given = () => state.sources.filter((source) => state.givenSourceIds.includes(source.id));

  async function mine(source: SourceRecord, { questionId, about, rank }: Focus): Promise<void> {
    const question = state.questions.find(({ id }) => id === questionId);
    const key = `${source.id} ${questionId} ${about ?? ''} ${rank}`;
    if (!question || mined.has(key)) return;
    mined.add(key);
    // Long documents take a while, and the server has other callers.
    await yieldToOthers(undefined, { signal });
    for (const found of await engine.extract(await snapshots.load(source.snapshotId), { question, about }, desk)) {
      const place = placeOf(questionId, source.id, found.start);
      const passage = held.get(place) ?? { ...found, questionId, sourceId: source.id };
      if (!held.has(place)) state.passages.push(passage);
      held.set(place, passage);
      passage.rank ??= rank;
    }
  }

  async function ask(text: string): Promise<void> {
    const fresh = (await engine.outline(text, desk)).filter(
      (it) => !state.questions.some((old) => old.text === it.text),
    );
    const room = MOST_QUESTIONS - state.questions.length;
    if (fresh.length > room) {
      const left = fresh.slice(room).map((question) => question.text);
      state.notices.questions = `A session takes ${MOST_QUESTIONS} questions. These were left out: ${left.join('; ')}`;
    }
    await takeQuestions(
      fresh.slice(0, room).map((question, at) => ({ ...question, id: `q${state.questions.length + at + 1}` })),
    );
  }

  async function takeQuestions(questions: Question[]): Promise<void> {
    state.questions.push(...questions);
    for (const { id } of questions) for (const source of state.sources) await mine(source, { questionId: id });
  }

  function visit(urls: string[]): void {
    if (urls.length > 0 && !state.brief.useWeb) {
      state.notices.addresses =
        'The addresses that were given were not read, because the web is switched off for this session.';
    }
    state.givenUrls = [...new Set([...state.givenUrls, ...urls])];
    for (const url of urls)
      state.agenda.push(...state.questions.map(({ id }): PageLead => ({ kind: 'page', url, questionId: id })));
  }

  return {
    takeQuestions,

    async takePrompt(): Promise<void> {
      await ask(state.brief.prompt);
      visit(addressesIn(state.brief.prompt));
    },

    async takeSteering({ guidance = '', urls, snapshotIds }: Steering): Promise<void> {
      if (guidance.trim()) await ask(guidance);
      visit([...urls, ...addressesIn(guidance)]);
      for (const snapshotId of snapshotIds) {
        const source = addSource(state, await snapshots.load(snapshotId));
        if (!state.givenSourceIds.includes(source.id)) state.givenSourceIds.push(source.id);
        for (const { id } of state.questions) await mine(source, { questionId: id });
      }
    },

    async takeHaul(haul: Haul): Promise<void> {
      for (const { lead, hits, problems } of haul.searched) {
        const { questionId, query, page, about } = lead;
        const blocked = problems.find(({ reason }) => reason === 'blocked');
        state.searches.push({ questionId, query, page, about, hits, blocked });
        if (about) for (const source of given()) await mine(source, lead);
      }
      for (const { lead, snapshotId } of haul.read) {
        const source = addSource(state, await snapshots.load(snapshotId), lead.url);
        await mine(source, lead);
        // A page that was found for one question often answers another.
        for (const { id } of state.questions) if (id !== lead.questionId) await mine(source, { questionId: id });
      }
      const known = new Set(state.sources.flatMap((source) => source.aliases));
      state.backlog = [...state.backlog, ...haul.unread]
        .filter(({ url }) => !known.has(url) && known.add(url))
        .slice(0, LONGEST_BACKLOG);
    },
  };
}

export const addressesIn = (text: string): string[] =>
  (text.match(/https?:\/\/(?:[^\s<>"'()，。]|\([^\s()]*\))+/g) ?? [])
    .map((url) => url.replace(/[.,;:!?\]]+$/, ''))
    .filter((url) => URL.canParse(url));
