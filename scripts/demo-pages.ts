import type { FakePage } from '../test/support/sites.ts';

export const DEMO_PROMPT = 'Who built the Skerrow Point lighthouse, how tall is it, and when was it automated?';

/** An invented lighthouse. The tests of the pages research it. */
export const DEMO_PAGES: FakePage[] = [
  {
    title: 'A history of the Skerrow Point lighthouse',
    publishedAt: '2021-04-12',
    text: [
      'For most of the nineteenth century, ships bound for the northern ports gave the reef a wide berth. Eleven were lost there in the winter of 1866 alone, and the harbour towns petitioned for a light.',
      'Work could go on only at low water, between May and September. The masons slept in a timber barrack that was bolted to the rock, and twice had to be taken off in a gale.',
      'The Skerrow Point lighthouse was built between 1868 and 1871 by the Northern Reef Harbour Board.',
      'Its granite was cut and fitted on the mainland, then numbered, taken apart and brought over by barge. Each block is dovetailed to its neighbours, so that a course of stone acts as one piece.',
      'The lamp was first lit on the evening of 3 November 1871. No ship was lost on the reef in the thirty years that followed.',
      'Three keepers lived on the station at a time, six weeks on and two weeks off. Their logs, which survive complete, are kept in the county archive.',
    ].join('\n'),
  },
  {
    title: 'List of lights: Skerrow Point',
    publishedAt: '2024-01-08',
    text: [
      'The Skerrow Point lighthouse is 41 metres tall.',
      'It shows two white flashes every fifteen seconds, and can be seen for 22 nautical miles in clear weather.',
      'The Skerrow Point lighthouse was automated in 1988, and is now monitored from the mainland.',
    ].join('\n'),
  },
  {
    title: 'Walking the coast to Skerrow Point',
    publishedAt: '2019-07-30',
    text: [
      'The path leaves the harbour by the old lime kilns, and follows the cliff for about two hours.',
      'The Skerrow Point lighthouse is 38 metres tall.',
      'The tower is closed to visitors, but seals can be watched from the headland for most of the year.',
    ].join('\n'),
  },
  {
    title: 'The last keepers of Skerrow Point',
    publishedAt: '2018-10-02',
    text: [
      'When the Skerrow Point lighthouse was automated, its three keepers were taken off by helicopter and their cottages were sold.',
      'Solar panels replaced the diesel generators twelve years later. A technician now visits twice a year.',
    ].join('\n'),
  },
];

function manualPage(title: string, content: string): FakePage {
  const body = `<!doctype html><title>${title} - Quillet 3.2 manual</title><main><h1>${title}</h1>${content}</main>`;
  return { title, body, text: `Quillet ${content.replace(/<[^>]+>/g, ' ')}` };
}

/** The manual of an invented job queue. */
export const MANUAL_PAGES: FakePage[] = [
  manualPage(
    'Retries',
    `<p>A job fails when its handler throws, or when it runs past its time limit. Each failure is stored with its error, and can be read in the dashboard for seven days.</p>
    <h2>Backoff</h2>
    <p>To retry a failed job with exponential backoff, give Quillet a retry policy when you define the job. The delay doubles after each attempt, until it reaches maxDelay:</p>
    <pre><code class="language-js">queue.define('send-invoice', sendInvoice, {
  retry: { attempts: 5, backoff: 'exponential', maxDelay: '10m' },
});</code></pre>
    <h2>Jitter</h2>
    <p>Jobs that failed together would all retry at the same moment. Quillet therefore moves each backoff delay by up to a fifth, at random. Set jitter to 0 for exact delays.</p>`,
  ),
  manualPage(
    'Dead letters',
    `<p>When a failed job has used its last retry, Quillet moves it to the dead-letter queue. It stays there with its arguments and its last error until you replay or delete it.</p>`,
  ),
  manualPage(
    'Workers',
    `<p>A worker takes ten jobs at a time. On SIGTERM it finishes those that it has begun, and hands the others back to the queue.</p>`,
  ),
];
