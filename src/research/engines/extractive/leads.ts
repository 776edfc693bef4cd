import { holdsPhrase, phraseKey } from '../../../text/words.ts';
import type { Desk, Engine } from '../../engine.ts';
import { type Lead, type SearchLead, usesWeb } from '../../state.ts';
import { type Ask, analyse, isRequestWord, type Matches, merge, namesOf } from './ask.ts';
import { gatherPool, type Pool } from './candidates.ts';
import { type Choice, usedUpBy } from './choice.ts';
import { fitOf } from './fit.ts';
import { mostChoices } from './judge.ts';
import { select } from './select.ts';
import { support } from './support.ts';

const LONGEST_QUERY_WORDS = 30;
const LONGEST_PLAIN_QUERY = 200;
/** One more query in the sources' own words for this many chosen passages. */
const CHOICES_PER_FEEDBACK = 3;
const HOP_FROM_CHOICES = 4;
const HOPS_PER_CHOICE = 3;
const PAGES_PER_HOP = 4;

/** The question's words that carry its meaning, without those that are covered. */
function keywords(ask: Ask, covered: Matches = new Map()): string[] {
  const open = ask.terms.filter(({ stem }) => (ask.named.has(stem) || !isRequestWord(stem)) && !covered.has(stem));
  return [...new Set(open.map((term) => term.text))].slice(0, LONGEST_QUERY_WORDS);
}

const standsAlone = ({ names }: Ask): boolean => names.some(({ text }) => /\p{Ll}/u.test(text));

function openingQuery(ask: Ask): string {
  const { text, context } = ask.question;
  const own = keywords(ask);
  if (!context || standsAlone(ask)) return text.length <= LONGEST_PLAIN_QUERY ? text : own.join(' ');
  // "How do they compare?" means nothing to a search engine without the prompt's subject.
  const names = namesOf(context, ask.analyzer.language).map((name) => name.text);
  if (ask.question.subject) return [...names.slice(0, 1), ...own].join(' ');
  const background = ask.analyzer.terms(context).filter(({ stem }) => !isRequestWord(stem));
  const borrowed = [
    ...names.slice(0, 2),
    ...background.slice(0, Math.max(4, 12 - own.length)).map((term) => term.text),
  ];
  return [...new Set([...borrowed, ...own])].join(' ');
}

type Search = (words: string[], options?: Partial<SearchLead>) => SearchLead;

/** Searches for the names that the question has, but that no chosen source is about. */
function namedLeads({ ask }: Pool, chosen: Choice[], search: Search): Lead[] {
  const isFound = (name: string) =>
    chosen.some(({ candidate }) => candidate.aboutness > 0.7 && holdsPhrase(candidate.topic, phraseKey(name)));
  return ask.names
    .filter(({ text }) => !isFound(text))
    .slice(0, 3)
    .map(({ text }) => search([text], { about: text, take: 3 }));
}

/** Follows the most promising names in the chosen passages, by their link if they have one, and by a search. */
function hopLeads(pool: Pool, chosen: Choice[], search: Search, { state }: Desk): Lead[] {
  const { ask } = pool;
  const followed = new Set(state.searches.map(({ about }) => phraseKey(about ?? '')));
  const hops = chosen.slice(0, HOP_FROM_CHOICES).flatMap((choice) => {
    const trust = Math.max(choice.candidate.aboutness, choice.gain / (chosen[0]?.gain ?? 1));
    const worth = (bridge: Choice['bridges'][number]) => trust * bridge.promise * bridge.rarity;
    const bridges = choice.bridges.toSorted((a, b) => worth(b) - worth(a)).slice(0, HOPS_PER_CHOICE);
    return bridges.map((bridge, at) => ({ choice, bridge, worth: worth(bridge) * 0.8 ** at }));
  });
  return (
    hops
      // What a user's file says is private, and never goes into a web query.
      .filter(({ choice }) => choice.candidate.source.party !== 'user' || !usesWeb(state))
      .filter(({ bridge }) => !followed.has(bridge.key) && followed.add(bridge.key))
      .sort((a, b) => b.worth - a.worth)
      .flatMap(({ choice, bridge }): Lead[] => {
        const covered = usedUpBy(choice, bridge);
        const { candidate } = choice;
        const open = keywords(ask, covered).filter(
          (word) =>
            candidate.aboutness < 0.5 ||
            !chosen.some(
              (other) => other.candidate.aboutness > 0.7 && holdsPhrase(other.candidate.topic, phraseKey(word)),
            ),
        );
        const link = candidate.passage.links.find(({ text }) => phraseKey(text) === bridge.key);
        const hop = search([bridge.text, ...open], { about: bridge.text, take: PAGES_PER_HOP });
        return link ? [{ kind: 'page', url: link.url, questionId: ask.question.id, about: bridge.text }, hop] : [hop];
      })
  );
}

/** Asks again in the words that several independent sources use for the subject. */
function feedbackLeads({ ask }: Pool, chosen: Choice[], search: Search): Lead[] {
  const uses = new Map<string, { text: string; sources: Set<string> }>();
  for (const { source, sentences } of chosen
    .map((choice) => choice.candidate)
    .filter(({ source }) => source.party !== 'user')) {
    for (const { terms } of sentences.filter((sentence) => sentence.matches.size > 0)) {
      for (const [at, term] of terms.entries()) {
        const next = terms[at + 1];
        if (!next || next.start - term.end > 1 || [term, next].every(({ stem }) => ask.weights.has(stem))) continue;
        const key = `${term.stem} ${next.stem}`;
        const use = uses.get(key) ?? { text: `${term.text} ${next.text}`, sources: new Set() };
        uses.set(key, use);
        use.sources.add(source.reprintOf ?? source.id);
      }
    }
  }
  const core = keywords(ask)
    .sort((a, b) => b.length - a.length)
    .slice(0, 4);
  return [...uses.values()]
    .filter(({ sources }) => sources.size > 1)
    .sort((a, b) => b.sources.size - a.sources.size)
    .slice(0, Math.ceil(chosen.length / CHOICES_PER_FEEDBACK))
    .map(({ text }) => search([...core, text], { take: 5 }));
}

function leadsFor(ask: Ask, desk: Desk): Lead[] {
  const { state, depth } = desk;
  const questionId = ask.question.id;
  const search: Search = (words, options) => ({
    kind: 'search',
    questionId,
    query: words.join(' '),
    page: 1,
    take: depth.pagesPerSearch,
    ...options,
  });
  const opening = search([openingQuery(ask)]);
  const mine = state.searches.filter((tried) => tried.questionId === questionId);
  if (mine.length === 0 && state.cycle === 0) return [opening];

  const pool = gatherPool(ask, state);
  const chosen = select(pool, mostChoices(pool, depth, state.questions.length));
  const onWeb = chosen.filter(({ candidate }) => candidate.source.party !== 'user');
  const missing = keywords(ask, merge(...onWeb.slice(0, 2).map((choice) => choice.candidate.matches)));
  const gap =
    missing.length > 1
      ? [search([...(ask.kind === 'survey' ? ask.names.map((name) => name.text) : []), ...missing], { take: 4 })]
      : [];
  const named = ask.question.subject ? [] : namedLeads(pool, chosen, search);
  if (ask.kind !== 'survey')
    return [opening, ...named, ...hopLeads(pool, chosen, search, desk).toSpliced(4, 0, ...gap)];
  if (support(pool, chosen) < 1) return [opening, ...named, ...gap];

  const lastPage = mine.filter((tried) => tried.query === opening.query).at(-1);
  // A cycle weighs all the evidence again, so a deep session must bring in more with each.
  const nextPages = lastPage?.hits
    ? Array.from({ length: depth.resultPages }, (_, at) => ({ ...opening, page: lastPage.page + 1 + at }))
    : [];
  const unread = state.backlog.filter((lead) => lead.questionId === questionId).slice(0, depth.pagesPerSearch / 2);
  // A page that is titled as the question leads to its parts, whatever they are called.
  const linked = onWeb
    .flatMap(({ candidate: { passage, source } }) => {
      const isOverview = passage.introduces === 'page' && fitOf(ask, source.title) > 0.5;
      return passage.links.filter(({ text }) => isOverview || fitOf(ask, text) > 0);
    })
    .filter(({ url }) => !state.sources.some(({ aliases }) => aliases.includes(url)))
    .slice(0, depth.pagesPerSearch / 2)
    .map(({ url }): Lead => ({ kind: 'page', url, questionId }));
  return [opening, ...linked, ...nextPages, ...gap, ...feedbackLeads(pool, chosen, search), ...named, ...unread];
}

/** Every question's best lead comes before any question's second. */
export const plan: Engine['plan'] = async (desk) => ({
  questions: [],
  leads: desk.state.questions
    .flatMap((question) => leadsFor(analyse(question, desk.state.language), desk).map((lead, rank) => ({ lead, rank })))
    .sort((a, b) => a.rank - b.rank)
    .map(({ lead }) => lead),
});
