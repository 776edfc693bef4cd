const BLANK =
  /^(?:n\/?a|n\.a\.?|none|null|unknown|tb[acd]|not (?:available|applicable|disclosed|known)|undisclosed|no data|[^\p{L}\p{N}]*)$/iu;
const YES = /^(?:(?:yes|true|y|ja|oui|s[ií]|included|available|supported)(?=$| ?[,;.(:–—-])|[✓✔✅☑])/iu;
const NO = /^(?:(?:no|false|n|nein|non|not (?:included|supported|offered)|unsupported)(?=$| ?[,;.(:–—-])|[✗✘✕×❌])/iu;
const FOOTNOTE = /\[(?:\w{1,3}|note \d+|citation needed)\]|[*†‡]+$/g;
const ABBREVIATED = /(?:\b(?:inc|ltd|co|corp|jr|sr|etc)|\.\p{L})\.$/iu;

export const isBlank = (text: string): boolean => BLANK.test(text);

export const withoutFootnotes = (text: string): string => text.replace(FOOTNOTE, '').trim();

const withoutAsides = (text: string): string => text.replace(/\s+\((?:[^()]|\([^()]*\))*\)/g, '');

/** The value itself, without the asides and remarks that follow it. */
export function readText(text: string): string | undefined {
  const [head = ''] = withoutAsides(text).split('; ');
  const value = ABBREVIATED.test(head) ? head.trim() : head.replace(/[\s.,;:]+$/, '');
  return isBlank(value) ? undefined : value;
}

export const readBoolean = (text: string): boolean | undefined =>
  YES.test(text) ? true : NO.test(text) ? false : undefined;

export const readEmail = (text: string): string | undefined =>
  /[\p{L}\d][\p{L}\d._%+'-]{0,63}@(?:[\p{L}\d-]+\.)+\p{L}{2,}/u.exec(text)?.[0];

/** An address stays as it is written: a scheme that the source does not give is not added. */
export const readUrl = (text: string): string | undefined =>
  (/https?:\/\/[^\s<>"]+/i.exec(text) ?? /^(?:[a-z\d-]+\.)+[a-z]{2,}(?:\/\S*)?(?=$|[\s,;.])/i.exec(text))?.[0].replace(
    /[.,;)]+$/,
    '',
  );

/** A list's items. Semicolons outrank commas, and a comma within a figure or a date divides nothing. */
export function splitList(text: string): string[] {
  const bare = withoutAsides(text);
  const strong = /\s*[;•·\n、]\s*/;
  const items = bare.split(strong.test(bare) ? strong : /(?<!\p{L} \d\d?(?=, \d{4})), (?!(?:Inc|Ltd|LLC|Jr)\b)/u);
  const last = items.pop() ?? '';
  // After "a, b, and", a further "and" belongs to the item.
  const ending = /^(?:and|or) /.test(last)
    ? [last.replace(/^\w+ /, '')]
    : strong.test(bare)
      ? [last]
      : last.split(/ and /);
  return [...items, ...ending].map((item) => item.trim());
}
