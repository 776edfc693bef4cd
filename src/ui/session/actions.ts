import { invalid, WebhoundError } from '../../errors.ts';
import { formatDollars } from '../../money.ts';
import type { Services } from '../../services.ts';
import { readDollars, readText } from '../forms.ts';
import { type FormWithFiles, keepUploads, keptFiles } from '../uploads.ts';

interface Request extends Pick<Services, 'sessions' | 'models' | 'files'>, FormWithFiles {
  userId: string;
  id: string;
}

/** What the forms of a session's page do, by the last part of their address. */
export const ACTIONS = {
  stop: ({ sessions, userId, id }) => sessions.stop(userId, id),

  async resume({ sessions, models, userId, id }) {
    await models.ready();
    await sessions.resume(userId, id);
  },

  async answer({ sessions, models, userId, id, typed }) {
    const text = typed.get('answer')?.trim() && readText(typed, 'answer');
    // An old page must not set a session to work that was stopped, or has finished, since.
    if ((await sessions.status(userId, id)).status !== 'awaiting_input')
      throw outdated('The session is no longer waiting for an answer.', 'To add to its task, use Steer.');
    await models.ready();
    await (text ? sessions.sendMessage(userId, id, { text, resumes: false }) : sessions.resume(userId, id));
  },

  async budget({ sessions, models, userId, id, typed }) {
    const amountUsd = readDollars(typed, 'amount');
    await models.ready();
    // A form that is sent a second time must not add its amount again.
    const { budget } = await sessions.status(userId, id);
    if (String(budget) !== typed.get('budget_seen'))
      throw outdated(`The budget has already changed, to ${formatDollars(budget)}.`, 'Send this again to add more.');
    await sessions.addBudget(userId, id, { amountUsd });
  },

  async files({ sessions, models, files, userId, id, typed, uploads }) {
    // Nothing is stored for a session that is not the user's.
    await sessions.status(userId, id);
    await keepUploads(files, userId, { typed, uploads });
    const fileIds = keptFiles(typed).map((file) => file.id);
    if (fileIds.length === 0) throw invalid('No file was chosen.', 'Choose one first.');
    await models.ready();
    await sessions.resume(userId, id, { fileIds });
  },

  steer: ({ sessions, userId, id, typed }) =>
    sessions.sendMessage(userId, id, { text: readText(typed, 'guidance'), resumes: false }),

  async note({ sessions, userId, id, typed }) {
    const urls = typed.get('url')?.match(/\S+/g) ?? [];
    const note = { summary: readText(typed, 'note'), urls, hypothesis: urls.length === 0 };
    const [skipped] = (await sessions.addNotes(userId, id, [note])).skipped;
    if (skipped) throw invalid(skipped.reason, 'Correct it or leave it empty.');
  },
} satisfies Record<string, (request: Request) => Promise<unknown>>;

export type Action = keyof typeof ACTIONS;

const outdated = (message: string, nextAction: string) =>
  new WebhoundError('CONFLICT', message, { status: 409, nextAction });
