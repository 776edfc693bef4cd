import { z } from 'zod';
import { callTool, parseReply } from '../src/cli/server/api.ts';
import { nextSnapshot } from '../src/cli/session/snapshot.ts';
import type { ServerFile } from '../src/server-file.ts';

const Started = z.object({ session_id: z.string() });

/** Researches a prompt at $1, and gives the session's id. A session that wrote no report is no measure of anything. */
export async function runReport(server: ServerFile, prompt: string): Promise<string> {
  const { session_id } = parseReply(Started, await callTool(server, 'webhound_start_report', { prompt, budget: 1 }));
  for (;;) {
    const { done, output_ready, alerts } = await nextSnapshot(server, session_id);
    if (done && output_ready) return session_id;
    if (done) throw new Error(`No report on "${prompt}". ${alerts.map(({ message }) => message).join(' ')}`);
  }
}
