import { expect, it } from 'vitest';
import { drawPdf, makePdf } from '../support/pdf.ts';
import { outline, read } from './reading.ts';

const column = (x: number, lines: string[]) => lines.map((text, index) => ({ text, x, y: 600 - index * 12 }));

it('rejoins paragraphs and gives each its page', async () => {
  const long = 'The pilots took soundings along the channel in May. Ada Voss wrote each one down. '.repeat(4).trim();
  const document = await read('a.pdf', makePdf([[long, 'A second (short) one.'], [], ['The end.']]));
  expect(outline(document)).toEqual([
    `1 paragraph: ${long}`,
    '1 paragraph: A second (short) one.',
    '3 paragraph: The end.',
  ]);
  expect(document.warnings).toEqual(['No text layer on page 2: blank or scanned.']);
});

it('mends words broken at a line end, and keeps the hyphens that belong', async () => {
  const lines = ['The deep-water berth in the old har-', 'bour is now the only one for deep-', 'water ships.'];
  expect((await read('a.pdf', drawPdf([column(72, lines)]))).text).toBe(
    'The deep-water berth in the old harbour is now the only one for deep-water ships.',
  );
});

it.each(['by column', 'across the page'])('reads columns that are drawn %s', async (order) => {
  const left = ['The harbour was planned in the', 'spring of a very wet year, and', 'it was built by the men of the'];
  const right = ['town over the next ten summers', 'with stone that came by barge', 'from the quarry up the river.'];
  const texts = [...column(72, left), ...column(320, right)];
  if (order === 'across the page') texts.sort((one, other) => other.y - one.y);
  expect((await read('a.pdf', drawPdf([texts]))).text).toBe([...left, ...right].join(' '));
});

it('drops running headers and page numbers', async () => {
  const facts = ['Ships came.', 'Ships stayed.', 'Ships left.'];
  const pages = facts.map((fact, index) => [
    { text: `Harbour Review 2020, sheet ${index + 1}`, x: 72, y: 760 },
    ...column(72, [fact]),
    { text: String(index + 1), x: 300, y: 40 },
  ]);
  expect((await read('a.pdf', drawPdf(pages))).text).toBe(facts.join('\n'));
});

it('finds the title and the rows of a table', async () => {
  const cells = [...column(72, ['Port', 'Aldmouth']), ...column(200, ['Ships', '41'])].sort((a, b) => b.y - a.y);
  const document = await read('a.pdf', drawPdf([[{ text: 'Ports', x: 72, y: 660, size: 20 }, ...cells]]));
  expect(document.title).toBe('Ports');
  expect(outline(document)).toEqual(['1 heading: Ports', '1 header: Port | Ships', '1 row: Aldmouth | 41']);
});

it('keeps the place of an empty cell, also where figures do not stand under their heading', async () => {
  const row = (y: number, cells: Record<number, string>) =>
    Object.entries(cells).map(([x, text]) => ({ text, x: Number(x), y }));
  const texts = [
    ...row(600, { 72: 'Port', 200: 'Ships', 320: 'Cranes' }),
    ...row(588, { 72: 'Aldmouth', 370: '3' }),
    ...row(576, { 72: 'Brinsea', 250: '41', 370: '7' }),
  ];
  expect(outline(await read('a.pdf', drawPdf([texts])))).toEqual([
    '1 header: Port | Ships | Cranes',
    '1 row: Aldmouth | | 3',
    '1 row: Brinsea | 41 | 7',
  ]);
});

const key = `<${'ab'.repeat(32)}>`;
const encryption = `/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${key} /U ${key} >> /ID [<00> <00>]`;

it.each([
  ['needs a password', drawPdf([column(72, ['Secret.'])], { trailer: encryption })],
  ['no text layer', makePdf([[]])],
  ['corrupt', makePdf([['Cut short.']]).subarray(0, 90)],
  ['does not start like one', Buffer.from('Not found')],
])('names the cause: %s', async (cause, bytes) => {
  await expect(read('a.pdf', bytes)).rejects.toThrow(cause);
});
