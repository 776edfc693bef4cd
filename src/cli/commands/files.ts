import { z } from 'zod';
import { parseReply } from '../server/api.ts';
import { askServer } from '../server/ask.ts';
import { day, oneLine, print, printJson, table, tell } from '../terminal.ts';

const PAGE_SIZE = 200;

const List = z.object({
  files: z.array(
    z.object({ file_id: z.string(), file_name: z.string(), size_bytes: z.number(), created_at: z.string() }),
  ),
  page: z.number(),
  total: z.number(),
});
const Deleted = z.object({ session_ids: z.array(z.string()) });

export async function listFiles(options: { page?: string; json?: boolean }): Promise<void> {
  const query = new URLSearchParams({ page: options.page ?? '1', limit: String(PAGE_SIZE) });
  const reply = await askServer('GET', `/files?${query}`);
  if (options.json) return printJson(reply);
  const { files, page, total } = parseReply(List, reply);
  if (files.length === 0) return tell(total === 0 ? 'There are no uploads.' : 'There are no uploads on that page.');
  const rows = files.map((it) => [it.file_id, day(it.created_at), String(it.size_bytes), oneLine(it.file_name)]);
  print(table([['ID', 'UPLOADED', 'BYTES', 'NAME'], ...rows]));
  if (page * PAGE_SIZE < total) tell(`There are ${total}. For the next ones, add --page ${page + 1}.`);
}

export async function deleteFiles(ids: string[]): Promise<void> {
  for (const id of new Set(ids)) {
    const { session_ids } = parseReply(Deleted, await askServer('DELETE', `/files/${encodeURIComponent(id)}`));
    const kept = ` These sessions keep what they took from it until they are deleted: ${session_ids.join(', ')}.`;
    tell(`The upload ${id} is deleted.${session_ids.length > 0 ? kept : ''}`);
  }
}
