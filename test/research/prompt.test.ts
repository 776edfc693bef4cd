import fc from 'fast-check';
import { expect, test } from 'vitest';
import { errorQueries, mainQuery, partQueries, splitQuestions } from '../../src/research/prompt.ts';

const asked = (text) => ({ text, context: '' });

test.each([
  'We run four workers. Which cache should we use? Show me the config.',
  'Why does the import hang? How do I fix it?',
  'Why is this slow?\n```js\nconst size = cache.has(key) ?\n  cache.get(key) : 0;\n```',
])('%j is one question', (prompt) => {
  expect(splitQuestions(prompt)).toEqual([asked(prompt)]);
});

test('a later question leans on the first only where it names nothing itself', () => {
  const prompt =
    'We are on call.\n- Does Redis persist data?\n- What is the default interval?\n- Does Kafka keep order?';
  expect(splitQuestions(prompt)).toEqual([
    { text: 'Does Redis persist data?', context: 'We are on call.' },
    { text: 'What is the default interval?', context: 'We are on call.\nDoes Redis persist data?' },
    { text: 'Does Kafka keep order?', context: 'We are on call.' },
  ]);
});

test.each([
  ['TypeError: x is not a function', 'It fails:\r\nTypeError: x is not a function\r\n    at run (/srv/app.js:3:9)'],
  ['fatal: not a git repository', 'Why?\n```\n$ git status\nfatal: not a git repository\n```'],
  ['error[E0502]: cannot borrow `v` as mutable', 'error[E0502]: cannot borrow `v` as mutable\n  --> src/main.rs:4:5'],
])('%s is searched for, without what was pasted around it', (error, prompt) => {
  expect(errorQueries(asked(prompt))).toEqual([error]);
  expect(mainQuery(asked(prompt))).toContain(error);
  expect(mainQuery(asked(prompt))).not.toMatch(/srv|status|main\.rs/);
});

test('a message that a tool indented is kept', () => {
  const prompt =
    'Build Error at a.txt:27:\n  The plain form has already been used with\n  the target of that same name.';
  expect(mainQuery(asked(prompt))).toContain('already been used with the target');
});

test('a long prompt is searched by its question first', () => {
  const prompt = `${'We have grown a lot since the spring. '.repeat(30)}How do we shard the orders table?`;
  expect(mainQuery(asked(prompt))).toMatch(/^How do we shard the orders table\?/);
});

test('any prompt gives a question, and queries of one short line', () => {
  const pieces = fc.constantFrom('\n', '\n    ', '```', '? ', '. ', 'KeyError: ', 'https://a.test/b ', 'word ', '😀');
  const prompts = fc.array(fc.oneof(pieces, fc.string({ unit: 'grapheme' })), { maxLength: 120, size: 'max' });
  fc.assert(
    fc.property(prompts, (parts) => {
      const questions = splitQuestions(parts.join(''));
      expect(questions.length).toBeGreaterThan(0);
      for (const query of questions.flatMap((question) => [mainQuery(question), ...partQueries(question)])) {
        expect([...query].length).toBeLessThanOrEqual(300);
        expect(query).not.toMatch(/\n|\p{Surrogate}/u);
      }
    }),
    { seed: 1 },
  );
});
