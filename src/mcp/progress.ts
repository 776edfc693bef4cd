import type { ServerContext } from '@modelcontextprotocol/server';
import type { Call } from './tool.ts';

/** Many clients start their timeout again at each notification, so one is sent even when there is no news. */
const REPEAT_AFTER_MS = 10_000;

/** `progress` only counts the notifications, with no total: a session may end long before its budget does. */
export function progressOf({ _meta, notify }: ServerContext['mcpReq'], log: Call['log']): Call['progress'] {
  const progressToken = _meta?.progressToken;
  if (progressToken === undefined) return undefined;
  let last = { message: '', at: 0, progress: 0 };
  return (message) => {
    if (message === last.message && Date.now() - last.at < REPEAT_AFTER_MS) return;
    last = { message, at: Date.now(), progress: last.progress + 1 };
    notify({ method: 'notifications/progress', params: { progressToken, progress: last.progress, message } }).catch(
      () => log.debug('A caller left before its progress was sent'),
    );
  };
}
