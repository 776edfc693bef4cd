import { expect, test } from 'vitest';
import { sectionOf, useLab } from './lab.ts';

const lab = useLab();

/** A page of a manual, from its opening and the text under each heading. */
function manual(title, opening, sections = {}) {
  const parts = Object.entries(sections).map(([heading, text]) => `<h2>${heading}</h2><p>${text}</p>`);
  return {
    title,
    text: [opening, ...Object.values(sections)].join(' '),
    body: `<title>${title}</title><main><h1>${title}</h1><p>${opening}</p>${parts.join('')}</main>`,
  };
}

const options = (tool) =>
  Object.fromEntries(
    ['level', 'threads', 'verbose', 'output', 'suffix', 'owner'].map((name, at) => [
      `--${name}`,
      `Tells ${tool} which ${name} to take in run ${at}, where ${tool} would otherwise choose the ${name} itself.`,
    ]),
  );

const CRATE = manual('crate', 'The crate tool packs a folder into a single archive that any system can open.', {
  ...options('crate'),
  'unpack()': 'Warning: never unpack archives from untrusted senders, as they can overwrite files outside the folder.',
});
const BALE = manual(
  'bale',
  'The bale tool compresses one file at a time, and keeps its name and date.',
  options('bale'),
);

test('a comparison introduces each thing before any of its options', async () => {
  lab.publish(CRATE, BALE);
  const { report } = await lab.research('Compare crate and bale for our nightly job.');
  expect(sectionOf(report, 'Key findings')).toMatch(/packs a folder[\s\S]*compresses one file/);
  expect(sectionOf(report, 'Key findings')).not.toContain('would otherwise choose');
});

test("a warning about the asker's case is quoted, even from deep in a reference", async () => {
  lab.publish(CRATE, BALE);
  const { report } = await lab.research('Is it safe to accept untrusted uploads with crate, bale and sack?');
  expect(report).toContain('never unpack archives from untrusted senders');
  expect(sectionOf(report, 'sack')).toContain('No evidence was found');
});

test('notes on a release come after the manual, unless the question names that release', async () => {
  const notes = manual(
    'Release 4.2',
    'Crate now packs sparse folders into an archive much faster than it did before.',
    {
      Fixes: 'Crate no longer leaves half an archive behind when it packs a folder onto a full disk.',
    },
  );
  lab.publish(notes, CRATE);
  const firstQuote = async (prompt) => (await lab.research(prompt)).claims[0].evidence[0].url;
  expect(await firstQuote('Explain how crate packs a folder into an archive.')).toBe(lab.web.urlOf(CRATE));
  expect(await firstQuote('Explain how release 4.2 packs sparse folders.')).toBe(lab.web.urlOf(notes));
});
