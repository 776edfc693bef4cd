import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { readSettings } from '../../settings.ts';
import { badInput } from '../arguments.ts';
import { collectFiles } from '../files/collect.ts';
import { uploadFiles } from '../files/upload.ts';
import { callTool, parseReply } from '../server/api.ts';
import { ensureServer } from '../server/start.ts';
import { followSession } from '../session/follow.ts';
import { tell } from '../terminal.ts';

interface ResearchOptions {
  budget?: number;
  file?: string[];
  url?: string[];
  web: boolean;
  maxMinutes?: number;
}

const Started = z.object({ session_id: z.string(), summary: z.string() });

export async function research(prompt: string, options: ResearchOptions): Promise<void> {
  const settings = readSettings();
  if (!options.web && options.url) throw badInput('--url needs the web.', 'Leave out either --url or --no-web.');
  if (!options.web && !options.file) {
    throw badInput('With --no-web and no files there is nothing to read.', 'Add --file PATH, or leave out --no-web.');
  }
  const collection = collectFiles(options.file ?? []);

  const server = await ensureServer(settings);
  const fileIds = await uploadFiles(server, collection);
  async function begin(): Promise<string> {
    const reply = await callTool(server, 'webhound_start_report', {
      prompt,
      budget: options.budget,
      file_ids: fileIds,
      start_urls: options.url,
      use_web: options.web,
      max_minutes: options.maxMinutes,
      // Two runs of one command must not share a session: Ctrl-C in one would stop the other.
      idempotency_key: randomUUID(),
    });
    const { session_id, summary } = parseReply(Started, reply);
    tell(`Session ${session_id} has ${summary.replace(/^Started/, 'started')}`);
    return session_id;
  }
  await followSession({ settings, server, begin, onInterrupt: 'stop' });
}
