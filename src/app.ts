import type { Settings } from './settings.ts';

export interface App {
  close(): Promise<void>;
  /** Settles when the app has closed, also when a client asked for that. */
  closed: Promise<void>;
}

export async function startApp(_settings: Settings): Promise<App> {
  throw new Error('The server is not wired yet.');
}
