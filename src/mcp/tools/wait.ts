import { z } from 'zod';
import { session_id } from '../parameters.ts';
import { blockingAlertOf } from '../present/completion.ts';
import { describeProgress, watchReply } from '../present/session.ts';
import { editorProfile, hostedProfile } from '../profiles.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

export const wait = defineTool({
  name: 'webhound_wait',
  title: 'Wait for a session',
  description:
    'Waits for a session to end or to ask a question, and returns as soon as it does, with the fields of webhound_watch. If the time runs ' +
    'out first, still_running is true, which is not an error: call it again. Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({
    session_id,
    max_wait_seconds: z
      .int()
      .min(1)
      .max(hostedProfile.maxWaitSeconds)
      .default(90)
      .describe(`The longest to wait. At ${editorProfile.path} it is cut to ${editorProfile.maxWaitSeconds}.`),
  }),
  async run(args, { sessions, caller, settings, profile, signal, progress }) {
    const started = Date.now();
    const seconds = Math.min(args.max_wait_seconds, profile.maxWaitSeconds);
    const session = await sessions.wait(caller.userId, args.session_id, {
      timeoutMs: seconds * 1000,
      signal,
      onWaiting: (running) => progress?.(describeProgress(running)),
    });
    const unfinished =
      session.status === 'awaiting_input' || blockingAlertOf(session)
        ? { still_running: false, action_required: true }
        : { still_running: true };
    return {
      ...watchReply(session, settings.publicUrl),
      ...(!session.done && unfinished),
      polling: { poll_count: 1, elapsed_seconds: Math.round((Date.now() - started) / 1000), max_wait_seconds: seconds },
    };
  },
});
