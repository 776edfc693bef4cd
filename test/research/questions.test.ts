import { expect, test } from 'vitest';
import { answerKindOf } from '../../src/research/engines/extractive/english.ts';
import { splitQuestions } from '../../src/research/engines/extractive/questions.ts';

test.each([
  ['Who built the lighthouse at Karn?', ['Who built the lighthouse at Karn?']],
  ['Karn has a lighthouse. Who built it?', ['Karn has a lighthouse. Who built it?']],
  ['Who built the lighthouse? How tall is it?', ['Who built the lighthouse?', 'How tall is it?']],
  ['Who built the lighthouse, and when was it lit?', ['Who built the lighthouse', 'when was it lit?']],
  ['Research Karn:\n- its harbour\n- its ferries', ['its harbour', 'its ferries']],
  ['Compare Alder and Birch on price and uptime.', ['Alder: price', 'Birch: price', 'Alder: uptime', 'Birch: uptime']],
  ['Alder vs Birch vs Cedar', ['Alder', 'Birch', 'Cedar', 'Alder vs Birch vs Cedar']],
  ['Should we use Alder or Birch for our shop?', ['Alder', 'Birch', 'Should we use Alder or Birch for our shop?']],
  [
    'Compare Alder and Birch for our shop, on price and uptime.',
    ['Alder: price', 'Birch: price', 'Alder: uptime', 'Birch: uptime'],
  ],
  ['Due diligence on Alder. Cover funding, lawsuits and staff.', ['funding', 'lawsuits', 'staff']],
  ['Is it safe to open zip, tar and rar files?', ['zip', 'tar', 'rar', 'Is it safe to open zip, tar and rar files?']],
  ['We run a ferry. Which harbours stay open in winter?', ['Which harbours stay open in winter?']],
  ['灯台はどこですか？誰が建てましたか？', ['灯台はどこですか？', '誰が建てましたか？']],
])('"%s" is split into its questions', (prompt, questions) => {
  expect(splitQuestions(prompt).map((question) => question.text)).toEqual(questions);
});

test.each([
  'Write a history of the Karn lighthouse.',
  'Analyze the market for ferries.',
  'Please draft a brief on tides.',
])('"%s" is a broad request', (prompt) => expect(answerKindOf(prompt)).toBe('survey'));

test('a question keeps the rest of the prompt as its context', () => {
  expect(splitQuestions('Who built the lighthouse? How tall is it?')[1].context).toBe('Who built the lighthouse?');
});
