import type { Services } from '../../services.ts';
import type { Session } from '../../sessions/contract.ts';
import { MAX_ROWS } from '../../sessions/limits.ts';
import { invalid, readDollars, readText } from '../forms.ts';

type Parts = Pick<Services, 'sessions' | 'files' | 'models'>;

export interface StartForm {
  typed: URLSearchParams;
  uploads: File[];
}

export async function readStartForm(request: Request): Promise<StartForm> {
  const sent = await request.formData().catch(() => {
    throw invalid('That form did not arrive whole.', 'Go back, and send it again.');
  });
  const form: StartForm = { typed: new URLSearchParams(), uploads: [] };
  for (const [name, value] of sent) {
    if (typeof value === 'string') form.typed.append(name, value);
    else if (value.name) form.uploads.push(value);
  }
  return form;
}

/** No page can fill in a file field, so a refused form carries its files on as "ID NAME". */
export const keptFiles = (typed: URLSearchParams) =>
  [...new Set(typed.getAll('kept'))].map((value) => {
    const [id = '', ...name] = value.split(' ');
    return { value, id, name: name.join(' ') };
  });

export async function startFromForm(parts: Parts, userId: string, form: StartForm): Promise<Session> {
  const { typed } = form;
  await keepUploads(parts, userId, form);
  const request = {
    prompt: readText(typed, 'prompt'),
    budgetUsd: readDollars(typed, 'budget'),
    title: typed.get('title') ?? undefined,
    startUrls: typed.get('urls')?.match(/\S+/g) ?? [],
    maxMinutes: numberIn(typed, 'minutes'),
    checkpoints: typed.has('checkpoints'),
    useWeb: !typed.has('no_web'),
  };
  const isDataset = typed.get('product') === 'dataset';
  const fillFileId = isDataset && typed.has('fill') ? tableToFill(typed) : undefined;
  const fileIds = keptFiles(typed).flatMap(({ id }) => (id === fillFileId ? [] : [id]));
  const table = isDataset ? await planTable(parts, userId, typed, fillFileId) : undefined;
  await parts.models.ready();
  return (await parts.sessions.start(userId, { ...request, fileIds, table })).session;
}

/** One file that cannot be read does not lose the others. */
async function keepUploads({ files }: Parts, userId: string, { typed, uploads }: StartForm): Promise<void> {
  const failures: unknown[] = [];
  for (const upload of uploads) {
    const bytes = new Uint8Array(await upload.arrayBuffer());
    await files.upload(userId, { name: upload.name, contentType: upload.type, bytes }).then(
      ({ id, name }) => typed.append('kept', `${id} ${name}`),
      (error) => failures.push(error),
    );
  }
  if (failures.length > 0) throw failures[0];
}

function tableToFill(typed: URLSearchParams): string {
  const [table, ...others] = keptFiles(typed).filter(({ name }) => /\.(csv|xlsx)$/i.test(name));
  if (table && others.length === 0) return table.id;
  throw invalid('Filling in blanks takes exactly one CSV or XLSX file.', 'Attach one, or clear that box.');
}

/** A plan with warnings is shown once, before anything is spent on it. */
async function planTable({ sessions }: Parts, userId: string, typed: URLSearchParams, fillFileId?: string) {
  const rows = numberIn(typed, 'rows');
  if (rows !== undefined && !(Number.isInteger(rows) && rows >= 1 && rows <= MAX_ROWS))
    throw invalid(`The rows must be a whole number from 1 to ${MAX_ROWS}.`, 'Correct it or leave it empty.');
  const plan = await sessions.planDataset(userId, { prompt: readText(typed, 'prompt'), rows, fillFileId });
  const warnings = plan.warnings.join(' ');
  if (!warnings || warnings === typed.get('warned')) return plan.table;
  typed.set('warned', warnings);
  throw invalid(warnings, 'Nothing was started. Change the request, or start again to go ahead as it is.');
}

function numberIn(typed: URLSearchParams, name: string): number | undefined {
  const text = typed.get(name)?.trim();
  return text ? Number(text) : undefined;
}
