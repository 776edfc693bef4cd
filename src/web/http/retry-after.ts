/** A site cannot ban itself for good with one mistyped header. */
const LONGEST_WAIT_MS = 24 * 3_600_000;

/** The time that a reply's Retry-After names, in epoch milliseconds. */
export function retryTime(headers: Record<string, string | undefined>, now: number): number | undefined {
  const value = headers['retry-after']?.trim() ?? '';
  // A date is measured against the server's own clock, which may differ from ours.
  const waitMs = /^\d+(\.\d+)?$/.test(value)
    ? Number(value) * 1000
    : parseHttpDate(value) - (parseHttpDate(headers.date ?? '') || now);
  return Number.isNaN(waitMs) ? undefined : now + Math.min(Math.max(waitMs, 0), LONGEST_WAIT_MS);
}

/** Date.parse alone finds a date in "-1", and reads HTTP's oldest form, which names no zone, as local time. */
function parseHttpDate(text: string): number {
  if (!/\d\d:\d\d:\d\d/.test(text)) return Number.NaN;
  return Date.parse(/:\d\d \d{4}$/.test(text) ? `${text} GMT` : text);
}
