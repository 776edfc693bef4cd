import { z } from 'zod';
import { session_id } from '../parameters.ts';
import { presentSnapshot } from '../present/session.ts';
import { defineTool, STARTS_RESEARCH } from '../tool.ts';

const SUMMARIES = {
  interrupted: 'The session is planning anew with this guidance.',
  resumed: 'The session has the message, and goes on.',
  queued: 'The session has ended. It keeps the message, and acts on it if webhound_resume is called.',
};

export const sendMessage = defineTool({
  name: 'webhound_send_message',
  title: 'Guide or answer a session',
  description:
    "Gives a session the user's guidance, which cuts its step short and adds to its plan, or answers its checkpoint " +
    'question so that it goes on. For leads of your own, use webhound_add_sidecar_notes. Spends within its budget.',
  annotations: STARTS_RESEARCH,
  input: z.object({
    session_id,
    message: z.string().trim().min(1).max(6000).describe('What else to find out, or the answer.'),
    reason: z
      .enum(['user_guidance', 'awaiting_input'])
      .describe('awaiting_input is an answer, and also resumes a session that has ended.'),
  }),
  async run({ reason, ...args }, { sessions, caller, settings }) {
    const request = { text: args.message, resumes: reason === 'awaiting_input' };
    const { session, messageId, effect } = await sessions.sendMessage(caller.userId, args.session_id, request);
    return {
      summary: effect === 'queued' && !session.done ? 'The session goes on as planned.' : SUMMARIES[effect],
      ...presentSnapshot(session, settings.publicUrl),
      message_id: messageId,
      reason,
      accepted: true,
      queued: effect === 'queued',
      interrupting: effect === 'interrupted',
      resumes_session: effect === 'resumed',
    };
  },
});
