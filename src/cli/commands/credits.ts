import { z } from 'zod';
import { parseReply } from '../server/api.ts';
import { askServer } from '../server/ask.ts';
import { print, tell } from '../terminal.ts';

const Reply = z.looseObject({ summary: z.string(), ended_sessions: z.array(z.string()) });

/** An email address, or undefined for the owner. */
type User = string | undefined;

async function ask(user: User, method: string, path: string, body?: object) {
  const query = user === undefined ? '' : `?${new URLSearchParams({ user })}`;
  return parseReply(Reply, await askServer(method, path + query, body));
}

export async function showCredits(user: User, { json }: { json?: boolean }): Promise<void> {
  const { summary, ended_sessions: _, ...account } = await ask(user, 'GET', '/credits');
  print(json ? JSON.stringify(account, null, 2) : summary);
}

export async function grantCredits(user: User, dollars: number): Promise<void> {
  print((await ask(user, 'POST', '/credits/grants', { dollars })).summary);
}

export async function capCredits(user: User, dollars: number): Promise<void> {
  const { summary, ended_sessions } = await ask(user, 'PUT', '/credits/cap', { dollars });
  print(summary);
  for (const id of ended_sessions)
    tell(`The cap does not cover session ${id}, so it ended. With more credits: webhound resume ${id}`);
}

export async function uncapCredits(user: User): Promise<void> {
  print((await ask(user, 'DELETE', '/credits/cap')).summary);
}
