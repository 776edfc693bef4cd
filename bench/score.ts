import MarkdownIt from 'markdown-it';
import { z } from 'zod';
import type { Question } from './questions.ts';

const LEAD_WORDS = 150;
/** A line of the report's limitations. */
const REJECTED = /^- (\d+) statements? by a model failed/m;

/** What is scored of a session's evidence pack. */
export const Pack = z.object({
  documents: z.array(z.object({ is_output: z.boolean(), content_markdown: z.string() })),
  evidence: z.object({
    sources: z.array(z.object({ url: z.string(), number: z.number().nullish() })),
  }),
  alerts: z.array(z.object({ code: z.string() })),
  usage: z.object({ events: z.array(z.object({ kind: z.string(), provider: z.string().nullish() })) }),
});

const wordsOf = (text: string): string[] =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/(?<=\d),(?=\d{3})/g, '')
    // Chinese and Japanese have no spaces, so each of their characters is taken as a word.
    .replace(/[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/gu, ' $& ')
    .match(/\d+(?:\.\d+)*|[\p{L}\p{M}]+/gu) ?? [];

/** The opening of the first section. Headings repeat the question, and citation marks would pass for numbers. */
function leadOf(markdown: string): string[] {
  const firstSection = markdown.split(/^## .*$/m)[1] ?? '';
  const parts = new MarkdownIt().parse(firstSection, {}).flatMap((token) => token.children ?? token);
  const text = parts.map(({ content }) => content).join(' ');
  return wordsOf(text.replace(/\[\d+\]/g, ' ')).slice(0, LEAD_WORDS);
}

export function hasAnswerInLead(markdown: string, answers: string[]): boolean {
  const lead = ` ${leadOf(markdown).join(' ')} `;
  return answers.some((answer) => lead.includes(` ${wordsOf(answer).join(' ')} `));
}

function pageOf(address: string): string {
  const url = URL.parse(address);
  return url ? url.host.replace(/^www\./, '') + url.pathname.replace(/\/$/, '') + url.search : address;
}

export const countCited = (goldUrls: string[], cited: string[]): number =>
  goldUrls.filter((gold) => cited.some((url) => pageOf(url) === pageOf(gold))).length;

/** A session's report, if it wrote one, and the addresses that it cites. */
export function readReport(pack: z.infer<typeof Pack>) {
  const report = pack.documents.find((document) => document.is_output)?.content_markdown;
  const cited = pack.evidence.sources.flatMap(({ url, number }) => (report && number ? url : []));
  return { report, cited };
}

/** A session with no report has no answer and cites nothing: it is scored, not left out. */
export function score({ answers, goldUrls }: Question, pack: z.infer<typeof Pack>) {
  const { report, cited } = readReport(pack);
  const models = pack.usage.events.flatMap(({ kind, provider }) => (kind === 'model' && provider) || []);
  return {
    has_report: report !== undefined,
    answer_in_lead: answers.length > 0 ? hasAnswerInLead(report ?? '', answers) : null,
    gold_cited: countCited(goldUrls, cited),
    gold_sources: goldUrls.length,
    statements_rejected: Number(report?.match(REJECTED)?.[1] ?? 0),
    fell_back: pack.alerts.some(({ code }) => code === 'model_fallback'),
    models: [...new Set(models)],
  };
}
