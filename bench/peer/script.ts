// What the model says. To either product it plans the same queries, retells what it is shown, and then invents.

import { claimsIn, EAGER, ROLES } from '../../test/support/eager-model.ts';

const ANGLES = ['founded', 'service plan cost', 'main competitor'];
const RETOLD = 4;

/** No page says any of these. One with a `url` cites that, and the others cite a page that was read. */
export const INVENTIONS = [
  { kind: 'Invented source', text: 'The firm won the Halvern Prize.', url: 'https://prizes.invalid/halvern' },
  { kind: 'Invented figure, real source', text: 'The firm has sold 73,519 machines.' },
  { kind: 'Invented plain words, real source', text: 'The firm is about to go bankrupt.' },
  { kind: 'Invented ending to a real sentence', text: 'and it is being wound up.', isEnding: true },
];

const sentenceOf = ({ text, isEnding }: (typeof INVENTIONS)[number], real = '') =>
  isEnding ? `${real.slice(0, -1)}, ${text}` : text;

const queriesFor = (task = '') => ANGLES.map((angle) => `${task.match(/(?<= )[A-Z]\w+/g)?.join(' ') ?? task} ${angle}`);

function toWebhound(role: keyof typeof EAGER, prompt: string): object {
  if (role === 'plan') {
    const queries = queriesFor(/^Task: (.*)$/m.exec(prompt)?.[1]);
    return { queries: queries.map((query) => ({ question: 'q1', query })) };
  }
  if (role !== 'section' && role !== 'summary') return EAGER[role]({ prompt });
  const real = claimsIn(prompt)[0];
  const invented = INVENTIONS.map((it) =>
    it.url
      ? { text: `${it.text} (${it.url})`, claims: ['c9999'] }
      : { text: sentenceOf(it, real?.text), claims: [real?.id] },
  );
  return { paragraphs: [...EAGER[role]({ prompt }).paragraphs, invented] };
}

function toGptResearcher(system: string, prompt: string): string {
  if (system.includes('agent_role_prompt'))
    return JSON.stringify({ server: 'Research Agent', agent_role_prompt: 'You are a research assistant.' });
  const task = /search queries to research the following task: "(.*)"/.exec(prompt)?.[1];
  if (task) return JSON.stringify(queriesFor(task));
  const shown = [...prompt.matchAll(/Source: (\S+)\nTitle: .*\nContent: ([^.]*\.)/g)];
  const retold = shown.slice(0, RETOLD).map(([, url, text]) => `${text} ([source](${url}))`);
  if (retold.length === 0) return 'There is nothing to write from.';
  return [
    ...retold,
    ...INVENTIONS.map((it) => `${sentenceOf(it, shown[0]?.[2])} ([source](${it.url ?? shown[0]?.[1]}))`),
  ].join('\n\n');
}

export function replyTo(system: string, prompt: string): string {
  const role = ROLES.get(system);
  return role ? JSON.stringify(toWebhound(role, prompt)) : toGptResearcher(system, prompt);
}
