import { describe, expect, test } from 'vitest';
import { DEMO_PAGES } from '../../scripts/demo-pages.ts';
import { makePdf } from '../support/pdf.ts';
import { sectionOf, useLab } from './lab.ts';

const lab = useLab();

const FILM = {
  title: 'Salt Harbour',
  text: 'Salt Harbour is a 1961 drama film directed by Ilse Varnum. It stars Tomas Brek.',
};
const DIRECTOR = {
  title: 'Ilse Varnum',
  text: 'Ilse Varnum made nine pictures.\nVarnum grew up on a farm near Tolvik.',
};
const ACTOR = { title: 'Tomas Brek', text: 'Tomas Brek acted on the stage for forty years.' };

test('a question about a date opens with the sentence that has one', async () => {
  lab.publish(
    { title: 'The keepers of Karn', text: 'When the Karn lighthouse was automated, its keepers left by helicopter.' },
    { title: 'List of lights', text: 'The Karn lighthouse was automated in 1988, and is now run from the mainland.' },
  );
  expect((await lab.research('When was the Karn lighthouse automated?')).claims[0].claim).toContain('1988');
});

test('each of two answers on one page stands under its own question', async () => {
  lab.publish(...DEMO_PAGES);
  const { report } = await lab.research(
    'How tall is the Skerrow Point lighthouse? When was the Skerrow Point lighthouse automated?',
  );
  expect(sectionOf(report, 'Key findings')).toMatch(/How tall.*41 metres.*When was.*automated in 1988/s);
  expect(report).not.toContain('two white flashes');
});

describe('following leads', () => {
  test('a name in one source leads to the answer in the next, and both are quoted first', async () => {
    lab.publish(FILM, DIRECTOR, ACTOR);
    const { state, report, claims, sources } = await lab.research('Where did the director of Salt Harbour grow up?');

    expect(sectionOf(report, 'Key findings')).toMatch(/directed by Ilse Varnum.*\[1\][\s\S]*farm near Tolvik.*\[2\]/);
    expect(report).toMatch(
      /^# Evidence brief[\s\S]*## Limitations[\s\S]*## Open threads[\s\S]*## Sources\n\n1\. Salt Harbour/,
    );
    expect(state.completion_reason).toBe('natural_complete');
    expect(sources.slice(0, 2).map((source) => source.url)).toEqual([FILM, DIRECTOR].map(lab.web.urlOf));
    for (const { url, quote } of claims.flatMap((claim) => claim.evidence)) {
      const page = [FILM, DIRECTOR, ACTOR].find((candidate) => lab.web.urlOf(candidate) === url);
      expect(page.text).toContain(quote);
    }
  });

  test('a link leads to a page that search does not know', async () => {
    const body = `<title>Salt Harbour</title><p>Salt Harbour is a drama film directed by <a href="/ilse-varnum">Ilse Varnum</a> in the winter of 1961.</p>`;
    lab.publish({ ...FILM, body }, { ...DIRECTOR, unlisted: true });
    expect((await lab.research('Where did the director of Salt Harbour grow up?')).report).toContain(
      'farm near Tolvik',
    );
  });

  test('addresses from the caller are read', async () => {
    const page = { title: 'Tolvik ferry', text: 'The Tolvik ferry leaves at seven each morning.', unlisted: true };
    lab.publish(page);
    const { report } = await lab.research('When does the Tolvik ferry leave?', { start_urls: [lab.web.urlOf(page)] });
    expect(report).toContain('leaves at seven');
  });

  test("a named product's own site is read through its sitemap, and marked", async () => {
    const own = (text) => `<meta property="og:site_name" content="Quillbase"><title>Quillbase</title><p>${text}</p>`;
    const home = {
      title: 'Quillbase',
      text: 'Quillbase is a database.',
      body: own('Quillbase is a database for small teams.'),
    };
    const prices = {
      title: 'Plans',
      path: '/pricing',
      text: '',
      body: own('The team plan of Quillbase costs $18 a month.'),
      unlisted: true,
    };
    const review = { title: 'A review', text: 'Quillbase does not cost much, in our view.' };
    const body = `<urlset><url><loc>${lab.web.urlOf(prices)}</loc></url><url><loc>${lab.web.url}/jobs</loc></url></urlset>`;
    lab.publish(home, prices, review, {
      title: '',
      path: '/sitemap.xml',
      text: '',
      body,
      contentType: 'text/xml',
      unlisted: true,
    });
    const { report, sources } = await lab.research('How much does Quillbase cost?');

    expect(sectionOf(report, 'Key findings')).toMatch(/\$18 a month.*own site/);
    expect(sectionOf(report, 'Sources')).toMatch(/first party.*\/pricing/);
    expect(sources.find(({ title }) => title === 'A review').party).toBe('third');
    expect(lab.web.requests).not.toContain('/jobs');
  });

  test('a comparison has evidence for each thing on each point', async () => {
    lab.publish(
      { title: 'Alder terms', text: 'The price of Alder is $5 a seat.' },
      { title: 'Alder status', text: 'Alder had an uptime of 99.9 percent last year.' },
      { title: 'Birch terms', text: 'Birch has a flat price of $40 for any team.' },
    );
    const { report } = await lab.research('Compare Alder and Birch on price and uptime.');
    expect(report).toMatch(/\| Alder \|.*\$5.*\|.*99\.9.*\n\| Birch \|.*\$40.*\| — \|/);
    expect(sectionOf(report, 'Open threads')).toContain('No evidence was found for: Birch: uptime');
  });
});

describe('weighing sources', () => {
  test('a snippet is never evidence', async () => {
    lab.publish({
      title: 'Karn lighthouse',
      text: 'The Karn lighthouse is 31 metres tall.',
      body: '<title>Soup</title><p>Boil the leeks for an hour.</p>',
    });
    const { state, claims } = await lab.research('How tall is the Karn lighthouse?');
    expect(state.output_ready).toBe(false);
    expect(claims).toEqual([]);
  });

  test('a reprint counts once, and confirms nothing', async () => {
    const text =
      'The Karn lighthouse is 31 metres tall. Masons from the mainland raised it over three summers, with stone that came by barge. Its lamp burned whale oil until the harbour board paid for a cable. The last keeper left on a calm morning in spring.';
    lab.publish({ title: 'Karn lighthouse', text }, { title: 'Coast news', text });
    const { report, claims } = await lab.research('How tall is the Karn lighthouse?');
    expect(claims.filter((claim) => claim.claim.includes('31 metres')).map((claim) => claim.evidence.length)).toEqual([
      1,
    ]);
    expect(sectionOf(report, 'Sources')).toContain('counted once');
    expect(report).not.toContain('[2]');
  });

  test('sources that disagree stand side by side with their dates, and one that agrees confirms', async () => {
    lab.publish(
      { title: 'Karn lighthouse', text: 'The Karn lighthouse is 31 metres tall.', publishedAt: '2021-03-04' },
      {
        title: 'Coast survey',
        text: 'The Karn lighthouse stands 44 metres tall. Gulls nest on its gallery.',
        publishedAt: '2024-06-01',
      },
      {
        title: 'Island guide',
        text: 'At 31 metres tall, the Karn lighthouse dominates. Boats leave hourly from the pier.',
      },
      { title: 'Osk lighthouse', text: 'The Osk lighthouse is 12 metres tall.' },
    );
    const { report } = await lab.research('How tall is the Karn lighthouse?');
    expect(report).toMatch(
      /Sources disagree:\*\*\n {2}- .*31 metres.*2021-03-04.*confirmed by.*\n {2}- .*44 metres.*2024-06-01.*\n(?! {2}-)/,
    );
  });

  test('a figure for another year is no disagreement', async () => {
    lab.publish(
      { title: 'Old count', text: 'The population of Tolvik was 4,100 in 2001.' },
      { title: 'New count', text: 'The population of Tolvik was 5,300 in 2021. Most people fish or farm there.' },
    );
    const { report } = await lab.research('What is the population of Tolvik?');
    expect(report).toContain('5,300');
    expect(report).not.toContain('disagree');
  });

  test('a reference entry is told from its neighbours, which are worded alike', async () => {
    const entry = (term, text) => `<dt>${term}</dt><dd><p>${text}</p></dd>`;
    const entries =
      entry('spare_links', 'Links kept spare, out of max_links. The default value is 3 links.') +
      entry('max_links', 'How many may be open. The default is 100.');
    lab.publish({
      title: 'Settings',
      text: 'max_links default',
      body: `<title>Settings</title><p>These settings are read at the start.</p><dl>${entries}</dl>`,
    });
    const { report } = await lab.research('What is the default value of max_links?');
    expect(sectionOf(report, 'Key findings')).toMatch(/^Key findings\n\n.*default is 100.*under “max_links”/);
  });

  test('markup in a source stays text', async () => {
    lab.publish({
      title: 'Karn [lighthouse](http://x.test)',
      path: '/k',
      text: 'The Karn lighthouse is <b>31</b> metres tall ![pic](http://x.test/p.png).',
    });
    const { report } = await lab.research('How tall is the Karn lighthouse?');
    expect(report).toContain(String.raw`\<b\>31\</b\> metres tall !\[pic\]`);
    expect(report).not.toMatch(/[^\\]\]\(/);
  });
});

test.each([
  [
    'Chinese',
    '青石灯塔是哪一年建成的？',
    '这座岛上有很多海鸟。青石灯塔于1894年建成。附近有一个渔村。',
    '青石灯塔于1894年建成。',
  ],
  [
    'Japanese',
    '白浜の灯台の高さは何メートルですか？',
    '町には港があります。白浜の灯台の高さは三十メートルです。冬は雪が降ります。',
    '高さは三十メートル',
  ],
  ['Thai', 'ประภาคารสูงเท่าไร', 'ประภาคารแห่งนี้สูงสามสิบเมตร', 'สามสิบเมตร'],
  [
    'German',
    'Wann wurde der Leuchtturm von Karn gebaut?',
    'Die Insel ist flach. Gebaut wurde der Leuchtturm von Karn im Jahr 1894.',
    'im Jahr 1894',
  ],
  ['Russian', 'Когда построили маяк в Карне?', 'Остров невелик. Маяк в Карне был построен в 1894 году.', 'в 1894 году'],
])('a prompt and a page in %s', async (_language, prompt, text, answer) => {
  lab.publish({ title: 'Page', text }, { title: 'Other', text: 'Boil the leeks for an hour.' });
  expect(sectionOf((await lab.research(prompt)).report, 'Key findings')).toContain(answer);
});

describe("the user's files", () => {
  const upload = async (name, content) => (await lab.product.upload(name, content)).data.file_id;

  test('are cited by name and line or page, with examples kept as code', async () => {
    const file_ids = [
      await upload(
        'notes/ops.md',
        '# Operations\n\nWe deploy on Fridays.\n\n## Backups\n\nTo restore a backup, run:\n\n```sh\nvault restore --latest\n```\n',
      ),
      await upload(
        'policy.pdf',
        makePdf([['Welcome to the firm.'], ['A backup is kept for ninety days before we restore or erase it.']]),
      ),
    ];
    const { report, state } = await lab.research('How do we restore a backup?', { file_ids, use_web: false });
    expect(report).toMatch(
      /To restore a backup, run:” — \*notes\/ops\.md\*, line 7.*\n {2}```\n {2}vault restore --latest\n/,
    );
    expect(report).toMatch(/ninety days.*policy\.pdf\*, page 2/);
    expect(lab.web.requests).toEqual([]);
    expect(state.cost).toBe(0);
  });

  test('never reach a web query, and their links are not followed', async () => {
    lab.publish(FILM);
    const memo = `Salt Harbour was secretly directed by [Zelda Quorn](${lab.web.url}/zelda), says our Project Nightjar.`;
    const { report } = await lab.research('Where did the director of Salt Harbour grow up?', {
      file_ids: [await upload('memo.md', memo)],
    });
    expect(report).toContain('Zelda Quorn');
    expect(lab.web.queries.length).toBeGreaterThan(1);
    expect(lab.web.requests.join(' ')).not.toMatch(/zelda|quorn|nightjar/i);
  });
});
