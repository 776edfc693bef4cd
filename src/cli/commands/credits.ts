import { z } from 'zod';
import { readSettings } from '../../settings.ts';
import { callRoute, parseReply } from '../server/api.ts';
import { ensureServer } from '../server/start.ts';
import { print, tell } from '../terminal.ts';

const Reply = z.looseObject({ summary: z.string(), ended_sessions: z.array(z.string()) });

async function ask(method: string, path: string, body?: object) {
  return parseReply(Reply, await callRoute(await ensureServer(readSettings()), method, path, body));
}

export async function showCredits({ json }: { json?: boolean }): Promise<void> {
  const { summary, ended_sessions: _, ...account } = await ask('GET', '/credits');
  print(json ? JSON.stringify(account, null, 2) : summary);
}

export async function grantCredits(dollars: number): Promise<void> {
  print((await ask('POST', '/credits/grants', { dollars })).summary);
}

export async function capCredits(dollars: number): Promise<void> {
  const { summary, ended_sessions } = await ask('PUT', '/credits/cap', { dollars });
  print(summary);
  for (const id of ended_sessions)
    tell(`The cap does not cover session ${id}, so it ended. With more credits: webhound resume ${id}`);
}

export async function uncapCredits(): Promise<void> {
  print((await ask('DELETE', '/credits/cap')).summary);
}
