import { voiceOf } from '../../state.ts';
import { coverage, isRequestWord, namesOf } from './ask.ts';
import { type Candidate, makesPoint, type Pool, searchRank } from './candidates.ts';
import { centralityAmong } from './centrality.ts';
import type { Scales } from './choice.ts';
import { GIVES_ADVICE, WARNS } from './english.ts';
import { fitOf, isEntry, isOtherRelease, repeatsTitle, wantsAdvice } from './fit.ts';
import { SURVEY } from './weights.ts';

const sectionOf = ({ passage }: Candidate): string => passage.headings.at(-1) ?? '';

/** What a passage is worth for where it stands: on a page or under a heading that the question fits, best at its start. */
function placeOf(candidate: Candidate, { ask }: Pool): number {
  const { passage, source, sentences } = candidate;
  const { subject, criterion } = ask.question;
  const section = sectionOf(candidate);
  const title = subject || passage.introduces ? fitOf(ask, source.title) : 0;
  const heading = repeatsTitle(section, source.title) || isEntry(section, source.title) ? 0 : fitOf(ask, section);
  const fit = SURVEY.titleFit * title ** 2 + SURVEY.headingFit * heading ** 2;

  const speaksOfIt = sentences.some((sentence) => makesPoint(sentence) && sentence.matches.size > 0);
  // A point of comparison is a detail, which no introduction has.
  if (!passage.introduces || !speaksOfIt || criterion) return fit;
  const share = passage.introduces === 'lead' && !subject ? 0 : SURVEY.ofPage[passage.introduces];
  return fit + SURVEY.opener * Math.max(SURVEY.ofSection * heading, share * title) ** 2;
}

/** How much a passage about one of the things in a prompt has of the rest of the prompt. */
function situationOf({ matches }: Candidate, { ask, weights }: Pool): number {
  const isOfRest = (key: string) => !key.split(' ').some((stem) => ask.named.has(stem) || isRequestWord(stem));
  return coverage(new Map([...weights].filter(([key]) => isOfRest(key))), matches) ** 2;
}

/** What is left of a passage's worth if it is the wrong kind of text. `setting` has the stems of the context's names. */
function shareOf(candidate: Candidate, { ask }: Pool, setting: string[]): number {
  const { passage, source, sentences, matches } = candidate;
  const { text, criterion } = ask.question;
  // In a prompt about PostgreSQL, "logging" is PostgreSQL's.
  const isElsewhere = setting.length > 0 && source.party === 'third' && !setting.some((stem) => matches.has(stem));
  const isStray = (heading: string) => isEntry(heading, source.title) && !text.includes(heading.replace(/[ (].*/, ''));
  return (
    (isElsewhere ? SURVEY.elsewhere : 1) *
    (passage.headings.some(isStray) && !WARNS.test(passage.text) ? SURVEY.entry : 1) *
    (isOtherRelease(ask, source.title) ? SURVEY.otherRelease : 1) *
    (criterion || sentences.some(makesPoint) ? 1 : SURVEY.terse)
  );
}

/** What a passage is worth alone. */
function meritOf(candidate: Candidate, pool: Pool): number {
  const { ask } = pool;
  const { subject } = ask.question;
  const { passage, source } = candidate;
  const section = sectionOf(candidate);
  const advises = wantsAdvice(ask.question) && GIVES_ADVICE.test(`${section} ${passage.text}`);
  const isSetApart = GIVES_ADVICE.test(section) || WARNS.test(passage.text);
  return (
    pool.relevance(candidate) * (advises ? SURVEY.advice : 1) +
    placeOf(candidate, pool) +
    (subject ? SURVEY.situation * situationOf(candidate, pool) * (advises ? 1 : 0.5) : 0) +
    (advises && isSetApart ? SURVEY.adviceHeading * fitOf(ask, source.title) : 0) +
    SURVEY.heading * coverage(pool.weights, candidate.framing) +
    SURVEY.searchRank * searchRank(candidate) * pool.standing(candidate) +
    (subject ? SURVEY.aboutness * Number(candidate.topicStems.some((stem) => ask.named.has(stem))) : 0) +
    (source.party === 'first' ? SURVEY.ownSite : 0)
  );
}

/** For a broad question: a passage counts for its own merit, less for repeating a source or a point. */
export function surveyScales(pool: Pool): Scales {
  const { analyzer, question } = pool.ask;
  const names = question.subject ? namesOf(question.context, analyzer.language) : [];
  const setting = names.flatMap(({ text }) => analyzer.stems(text));
  const merits = new Map(pool.candidates.map((it) => [it, meritOf(it, pool) * shareOf(it, pool, setting)]));
  const merit = (candidate: Candidate) => merits.get(candidate) ?? 0;
  const centrality = centralityAmong(pool.candidates, merit);
  const centralWeight = question.subject ? SURVEY.centralityOfSubject : SURVEY.centrality;
  const fits = new Map(pool.candidates.map(({ source }) => [source, fitOf(pool.ask, source.title)]));

  return (candidate, chosen, covered, likeness) => {
    const kin = chosen.map((it) => it.candidate).filter(({ source }) => voiceOf(source) === voiceOf(candidate.source));
    const ofSection = kin.filter((other) => !candidate.passage.introduces && sectionOf(other) === sectionOf(candidate));
    // Each section of a page about the question is a further part of the answer.
    const again = SURVEY.sameSource + (1 - SURVEY.sameSource) * SURVEY.fitRelief * (fits.get(candidate.source) ?? 0);
    const worth =
      merit(candidate) +
      centralWeight * (1 + merit(candidate)) * (centrality.get(candidate) ?? 0) +
      SURVEY.newTerms * coverage(pool.weights, candidate.matches, covered);
    const repeats = again ** (kin.length - ofSection.length) * SURVEY.sameSection ** ofSection.length;
    return { candidate, gain: worth * repeats * (1 - SURVEY.redundancy * likeness) };
  };
}
