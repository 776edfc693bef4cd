import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readQuestions } from '../../bench/questions.ts';
import { countCited, hasAnswerInLead } from '../../bench/score.ts';
import { folderWith } from '../support/cli.ts';

const reportWith = (lead) => `# Report: Is it Oslo?\n\n## Oslo or not\n\n${lead}\n\n## More\n\nIt is Bergen. [2]\n`;

test.each([
  ['It is READ\\-COMMITTED. [1]', 'read committed', true],
  ['It came in 3\\.7.0. [1]', '3.7.0', true],
  ['It has 12,000 seats. [1]', '12000', true],
  ['首都是东京。[1]', '东京', true],
  ['It came in 3.7.01. [1]', '3.7', false],
  ['It has 15 seats. [5]', '5', false],
  ['Nobody knows. [1]', 'Oslo', false],
  ['Nobody knows. [1]', 'Bergen', false],
  [`${'word '.repeat(150)}Tromsø [1]`, 'Tromsø', false],
])('an answer counts as whole words in the lead alone (%#)', (lead, answer, found) => {
  expect(hasAnswerInLead(reportWith(lead), ['wrong', answer])).toBe(found);
});

test('a gold page counts however its address is spelled, and another page of its site does not', () => {
  const gold = ['https://www.example.com/a/#top', 'https://example.com/b', 'https://example.com/c?id=1'];
  expect(countCited(gold, ['http://example.com/a', 'https://example.com/b/2', 'https://example.com/c?id=2'])).toBe(1);
});

const read = (content) => readQuestions(join(folderWith({ file: content }), 'file'));

test('a file of questions reads the same however it was saved', () => {
  const text = '\ufeff{"question": "Où?"}\r\n\r\n';
  for (const encoding of ['utf8', 'utf16le'])
    expect(read(Buffer.from(text, encoding))).toEqual([{ id: '1', question: 'Où?', answers: [], goldUrls: [] }]);
  expect(readQuestions('bench/questions.example.jsonl')).toHaveLength(5);
});

test('a fault in a file of questions is named with its line', () => {
  expect(() => read('{"question": "A?"}\n{"question": "B?", "answer": "C"}')).toThrow(/Line 2 .*"answer"/);
  expect(() => read('A?')).toThrow(/Line 1 .*not JSON/);
  expect(() => read('\n')).toThrow('no questions');
});
