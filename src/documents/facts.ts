const MONTHS = 'jan feb mar apr may jun jul aug sep oct nov dec'.split(' ');

/** A date as precise as it was written, in its own time zone. Forms such as 01/02/2024 are ambiguous, and not read. */
export function isoDate(written: unknown): string | undefined {
  const text = String(written ?? '').trim();
  const numeric = /^(\d{4})(?:$|[-/.](\d\d?)(?:[-/.](\d\d?))?(?!\d)|(\d\d)(\d\d))/.exec(text);
  if (numeric) return checked(numeric[1], numeric[2] ?? numeric[4], numeric[3] ?? numeric[5]);
  const named = /(?:\b(\d\d?)(?:st|nd|rd|th)? )?\b([a-z]{3})[a-z]*\.?,? (?:(\d\d?)(?:st|nd|rd|th)?,? )?(\d{4})\b/i.exec(
    text,
  );
  const month = MONTHS.indexOf(named?.[2]?.toLowerCase() ?? '') + 1;
  return named && month ? checked(named[4], String(month), named[1] ?? named[3]) : undefined;
}

function checked(year = '', month?: string, day?: string): string | undefined {
  const iso = [year, month, day].flatMap((part) => (part ? part.padStart(2, '0') : [])).join('-');
  const date = new Date(iso);
  const exists = !Number.isNaN(date.getTime()) && date.toISOString().startsWith(iso);
  return exists && Number(year) >= 1000 ? iso : undefined;
}

export const doiIn = (text: string | undefined): string | undefined =>
  text?.match(/\b10\.\d{4,9}\/[^\s"]*[^\s".,;)]/)?.[0];
