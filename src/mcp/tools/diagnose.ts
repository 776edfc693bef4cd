import { z } from 'zod';
import type { SkippedSource } from '../../research/results.ts';
import { session_id } from '../parameters.ts';
import { presentSnapshot, summaryOf } from '../present/session.ts';
import { presentUsage } from '../present/usage.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

export const diagnose = defineTool({
  name: 'webhound_diagnose',
  title: 'Diagnose a session',
  description:
    'Says why a session failed, stalled or found little: alerts, counts of skipped sources by reason, and cost by ' +
    'phase. For progress alone, use webhound_watch. Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({ session_id }),
  async run(args, { sessions, caller: { userId }, settings, inUse }) {
    const session = await sessions.status(userId, args.session_id);
    const { followup_check_in: _, ...snapshot } = presentSnapshot(session, settings.publicUrl);
    const { skipped, rejections } = await sessions.findings(userId, session.id);
    const { by_phase, by_backend, by_model } = presentUsage(await sessions.usage(userId, session.id));
    const healthy = snapshot.alerts.every(({ severity }) => severity !== 'error');
    return {
      ok: healthy,
      summary: summaryOf(session),
      ...snapshot,
      healthy,
      is_running: snapshot.completion_state === 'running',
      checked_at: new Date(),
      activity: {
        ...snapshot.activity,
        worked_seconds: Math.round(session.workedMs / 1000),
        search_backends: inUse.search,
        skipped_sources: countByReason(skipped),
        rejected_claims: rejections.length,
        spending: { by_phase, by_backend, by_model },
      },
    };
  },
});

function countByReason(skipped: SkippedSource[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const { reason } of skipped) counts[reason] = (counts[reason] ?? 0) + 1;
  return counts;
}
