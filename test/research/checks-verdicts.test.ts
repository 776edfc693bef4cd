import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { checkAgainst, findFaults } from '../../src/research/checks/checks.ts';

const PAGE = `Harbour news
The Lindholm ferry carried 1,200,000 passengers in 2021. The Varde ferry carried 800,000 passengers in 2021.
The new timetable reduced waiting times at the pier. The ferry does not take lorries.
A tunnel may replace the night service. Mara Holt designed the terminal. It is built of larch and granite.`;

const quotesOf = (statement, source) =>
  checkAgainst(statement, source).spans.map(({ start, end }) => source.slice(start, end));

describe('a verdict in code', () => {
  it.each([
    ['supported', 'In 2021 the Lindholm ferry carried 1.2 million passengers.'],
    ['supported', 'The terminal that Mara Holt designed is built of granite.'],
    ['supported', 'The ferry does not take lorries.'],
    ['contradicted', 'The Lindholm ferry carried 2 million passengers in 2021.'],
    ['contradicted', 'The ferry takes lorries.'],
    ['contradicted', 'The new timetable increased waiting times at the pier.'],
    ['partial', 'The Varde ferry carried 1.2 million passengers in 2021.'],
    ['partial', 'A tunnel will replace the night service.'],
    ['partial', 'Mara Holt demolished the terminal.'],
    ['partial', 'It is built only of larch.'],
    ['unsupported', 'Bees find flowers by their scent.'],
    ['unsupported', ''],
  ])('is %s for: %s', (verdict, statement) => {
    expect(checkAgainst(statement, PAGE).verdict).toBe(verdict);
  });

  it('gives the deciding sentences, the most telling first', () => {
    expect(quotesOf('The terminal that Mara Holt designed is built of granite.', PAGE)).toEqual([
      'Mara Holt designed the terminal.',
      'It is built of larch and granite.',
    ]);
  });

  it('takes a figure for another year as no contradiction', () => {
    const source = 'Revenue was $4 million in 2019. In 2020 it was $5 million.';
    expect(checkAgainst('Revenue was $5 million in 2020.', source).verdict).toBe('supported');
  });

  it.each([
    ['该工厂生产电池。', '天气很好。该工厂在上海生产电池。', '该工厂在上海生产电池。'],
    [
      'Завод выпускает батареи.',
      'Погода хорошая. Завод выпускает батареи и моторы.',
      'Завод выпускает батареи и моторы.',
    ],
    ['ينتج المصنع ٣٠٠ بطارية.', 'الطقس جميل. ينتج المصنع 300 بطارية.', 'ينتج المصنع 300 بطارية.'],
  ])('reads other scripts: %s', (statement, source, quote) => {
    expect(checkAgainst(statement, source).verdict).toBe('supported');
    expect(quotesOf(statement, source)).toEqual([quote]);
  });

  it('finds one sentence at the end of a long source', () => {
    const source = `${'The tide came in over the sand. '.repeat(5000)}Mara Holt designed the terminal.`;
    expect(quotesOf('The terminal was designed by Mara Holt.', source)).toEqual(['Mara Holt designed the terminal.']);
  });
});

describe('any text', () => {
  const pieces =
    `not may the ferry Holt Acme US 3 1,200 1.5 million three % km $ - March 2021 " “ ” ( ) , . and but 東京 万
    не example.com https://example.com/a`.split(/\s+/);
  const text = fc.oneof(
    fc.array(fc.constantFrom(...pieces), { maxLength: 14 }).map((words) => words.join(' ')),
    fc.string({ unit: 'grapheme' }),
  );

  it('has no fault against itself', () => {
    fc.assert(
      fc.property(text, (said) => findFaults(said, said).length === 0),
      { seed: 4, numRuns: 1000 },
    );
  });

  it('is never supported with a fault or without a quote', () => {
    fc.assert(
      fc.property(text, text, (said, more) => {
        const { verdict, spans, faults } = checkAgainst(said, `${more}\n${said}`);
        return verdict !== 'supported' || (faults.length === 0 && spans.length > 0);
      }),
      { seed: 4, numRuns: 300 },
    );
  });
});

describe('a very long source', () => {
  const filler = 'The ferry committee met again, and its passengers were discussed at length. '.repeat(15_000);
  const book = `${filler}${PAGE}\n${filler}`;

  it('gives the verdicts and the quotes of the page that is buried in it', () => {
    for (const statement of [
      'In 2021 the Lindholm ferry carried 1.2 million passengers.',
      'The Lindholm ferry carried 2 million passengers in 2021.',
      'The ferry takes lorries.',
    ]) {
      expect(checkAgainst(statement, book).verdict).toBe(checkAgainst(statement, PAGE).verdict);
      expect(quotesOf(statement, book)).toEqual(quotesOf(statement, PAGE));
    }
  });
});
