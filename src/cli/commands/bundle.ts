import { writeBundle } from '../../bundle/write.ts';
import { print, tell } from '../terminal.ts';

export async function bundle({ url, out }: { url: string; out: string }): Promise<void> {
  const { folder, endpoint } = await writeBundle({ url, folder: out });
  print(folder);
  tell(`That folder now holds the plugin for ${endpoint}. Install it from there, or publish it as a git repository.`);
}
