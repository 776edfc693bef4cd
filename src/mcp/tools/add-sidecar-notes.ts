import { z } from 'zod';
import { plural } from '../../text/markdown.ts';
import { session_id } from '../parameters.ts';
import { noteFields, presentNote, readNote } from '../present/notes.ts';
import { defineTool, STARTS_RESEARCH } from '../tool.ts';

export const addSidecarNotes = defineTool({
  name: 'webhound_add_sidecar_notes',
  title: 'Give a session leads',
  description:
    'Gives a session leads from your own work, which its next planning step follows within its budget. It does ' +
    'not spend or interrupt. A note is not evidence. For what the user wants changed, use webhound_send_message.',
  annotations: STARTS_RESEARCH,
  input: z.object({ session_id, notes: z.array(noteFields).min(1).max(10).describe('The leads.') }),
  async run(args, { sessions, caller }) {
    const given = args.notes.map((note) => ({
      ...readNote(note),
      summary: note.summary,
      urls: note.source_urls ?? [],
      hypothesis: note.hypothesis ?? false,
    }));
    const { notes, skipped } = await sessions.addNotes(caller.userId, args.session_id, given);
    const { status, done } = await sessions.status(caller.userId, args.session_id);
    const when = done ? 'The session has ended, and reads notes only if it is resumed.' : '';
    const left = skipped[0] ? `Skipped ${skipped.length}: ${skipped[0].reason}` : '';
    return {
      summary: [`Saved ${plural(notes.length, 'note')}.`, when, left].filter(Boolean).join(' '),
      session_id: args.session_id,
      status,
      count: notes.length,
      notes: notes.map(presentNote),
      skipped,
      no_spend: true,
      interrupting: false,
    };
  },
});
