import { addressesIn } from '../../prompt.ts';
import type { Context } from '../context.ts';
import { keyColumn } from '../worksheet.ts';
import { conditionsOf, preferredSourceIn, wantedKind } from './conditions.ts';
import { listedNames } from './listed.ts';

/** Enters the rows of the user's file or of the prompt's own list. With neither, discovery begins. */
export function startRows({ request, state, sheet, roster }: Context): void {
  const { language, brief } = state;
  const { schema, givenRows, searchColumns } = request;
  sheet.preferredSource = preferredSourceIn(brief.prompt);

  if (givenRows) {
    for (const [givenAt, values] of givenRows.entries()) {
      const links = searchColumns.flatMap((name) => addressesIn(values[name] ?? ''));
      roster.add(values[keyColumn(request).name]?.trim() ?? '', { givenAt, links, isAdmitted: true });
    }
    return;
  }
  const names = listedNames(brief.prompt, schema, language);
  for (const name of names) roster.add(name, { isAdmitted: true });
  if (names.length > 0) return;

  const conditions = conditionsOf(brief.prompt, schema, language);
  const kind = wantedKind(brief.prompt, language) || schema.entity.name;
  const bare = conditions.map(({ term }) => term).join(' ');
  const queries = new Set([kind, language === 'en' ? `list of ${kind} directory` : '', bare].filter(Boolean));
  sheet.discovery = { conditions, queries: [...queries].map((text) => ({ text, fruitless: 0 })), nextPages: [] };
}
