import { z } from 'zod';
import { session_id } from '../parameters.ts';
import { NOTE_STATUSES, noteFields, presentNote, readNote } from '../present/notes.ts';
import { defineTool } from '../tool.ts';

export const updateSidecarNote = defineTool({
  name: 'webhound_update_sidecar_note',
  title: 'Change a note',
  description:
    'Overwrites the given fields of a note. Use it to correct or dismiss one; pages already read stay read. It does ' +
    'not spend or interrupt.',
  annotations: { readOnlyHint: false, destructiveHint: true, idempotentHint: false, openWorldHint: true },
  input: z.object({
    session_id,
    note_id: z.string().describe("The note's id."),
    ...noteFields.partial().shape,
    status: z.enum(NOTE_STATUSES).optional().describe('Only pending notes are read.'),
  }),
  async run(args, { sessions, caller }) {
    const changes = { ...readNote(args), status: args.status };
    const note = await sessions.updateNote(caller.userId, args.session_id, args.note_id, changes);
    return {
      summary: `The note is updated, and is ${note.status}.`,
      session_id: args.session_id,
      updated: true,
      note: presentNote(note),
      no_spend: true,
      interrupting: false,
    };
  },
});
