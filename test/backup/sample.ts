import type { FakePage } from '../support/sites.ts';

const POSTCARDS: FakePage = {
  title: 'Tarn mill postcards',
  text: 'Postcards and tea towels are sold in the village shop on weekdays.\nParking is free after six.',
};

export const PAGES: FakePage[] = [
  { title: 'The Tarn mill', text: 'The Tarn mill grinds 40 tonnes of barley a year for the brewery at Holm.' },
  { title: 'Alder Works', text: 'Alder Works makes school chairs in the county.\nEmployees: 120' },
  POSTCARDS,
];

const NOTES =
  'The Skerrow ferry was launched in 1931 at the yard in Holm.\n\nThe Skerrow ferry carries 80 passengers.\n';
const AWKWARD = 'A note with "quotes", a \\ backslash,\ta tab,\u2028 中文, 😀 and {NULL}.\nAnd a second line.';

/** Stores one of each thing that a user can have. Gives what is needed to find them again. */
export async function storeSample(product) {
  const report = await product.research({ prompt: 'How much barley does the Tarn mill grind?', budget: 0.2 });
  await product.call('recheck', { session_id: report.session_id });
  await product.call('add_sidecar_notes', {
    session_id: report.session_id,
    notes: [{ summary: 'Ask the miller.', hypothesis: true }],
  });
  const share = await product.call('get_shareable_link', { session_id: report.session_id, allow_private: true });
  const dataset = await product.call('start_dataset', {
    prompt: 'Find the employees of these companies: Alder Works.',
    schema: { company: 'string', employees: 'number' },
    budget: 0.2,
  });
  await product.finish(dataset.session_id);
  const { file_id } = (await product.upload('ferry.txt', NOTES)).data;
  const paused = await product.research({
    prompt: 'When was the Skerrow ferry launched?',
    file_ids: [file_id],
    enable_checkpoints: true,
    budget: 0.2,
  });
  const memory = await product.route('POST', '/memories', { content: AWKWARD, tags: ['a,b', 'null'] });
  return {
    report: report.session_id,
    dataset: dataset.session_id,
    paused: paused.session_id,
    memory: memory.data.id,
    sharePath: new URL(share.share_url).pathname,
  };
}

/** What a user reads of them. It keeps to what they stored, so that a later release may present it otherwise. */
export async function readSample(product, ids) {
  const get = async (path) => (await product.route('GET', path)).data;
  const ofReport = (tool, args = {}) => product.call(tool, { session_id: ids.report, ...args });
  const { rows } = await product.call('get_output', { session_id: ids.dataset });
  const { memory } = await get(`/memories/${ids.memory}`);
  const found = await product.route('POST', '/memories/search', { query: 'backslash' });
  return {
    report: (await ofReport('get_output')).content_markdown,
    cost: (await ofReport('watch')).cost,
    quotes: (await ofReport('get_claims')).claims.flatMap(({ evidence }) => evidence.map(({ quote }) => quote)),
    recheck: (await ofReport('recheck', { latest: true })).results.map(({ status }) => status),
    notes: (await ofReport('list_sidecar_notes')).notes.map(({ summary }) => summary),
    cells: rows.map(({ data }) => [data.company.value, data.employees.value, data.employees.evidence[0].quote]),
    paused: (await product.call('watch', { session_id: ids.paused })).status,
    memory: [memory.content, memory.tags],
    foundByWord: found.data.matches.length,
    shared: (await (await fetch(product.url + ids.sharePath)).text()).includes('40 tonnes'),
  };
}

/** Asks a running server for a backup, as the command does. */
export async function fetchBackup({ url, token }): Promise<Buffer> {
  const response = await fetch(`${url}/api/v2/backup`, {
    method: 'POST',
    headers: { authorization: `Bearer ${token}` },
  });
  if (!response.ok) throw new Error(await response.text());
  return Buffer.from(await response.arrayBuffer());
}
