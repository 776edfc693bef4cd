import { z } from 'zod';
import type { Column, Schema } from '../table.ts';
import { badSchema, flag, formatNamed, isArrayType, parseFields, text, typeNamed } from './fields.ts';

const names = z.preprocess(
  (given) => (typeof given === 'string' ? [given] : given),
  z.array(z.string().trim()).nullish(),
);
const typeName = names.transform((types) => types?.find((type) => type !== 'null'));

const Property = z.preprocess(
  (given) => (typeof given === 'string' ? { type: given } : given),
  z.looseObject({
    type: typeName,
    title: text,
    description: text,
    format: text,
    items: z.object({ type: typeName, format: text }).nullish(),
    'x-webhound-primary': flag,
  }),
);

const JsonSchema = z.object({
  title: text,
  description: text,
  properties: z
    .unknown()
    // A record would drop it without a word.
    .refine((given) => !Object.hasOwn(Object(given), '__proto__'), 'may not have the name "__proto__"')
    .pipe(z.record(z.string(), Property)),
  required: names,
  'x-webhound-primary-key': names,
});

const NOT_ENFORCED = ['enum', 'properties'];

export function readJsonSchema(given: object): { schema: Schema; warnings: string[]; isKeyGuessed: boolean } {
  const root = parseFields(JsonSchema, given);
  const properties = Object.entries(root.properties).map(([name, property]) => ({ name: name.trim(), property }));
  const known = properties.map(({ name }) => name);
  const namedIn = (field: 'required' | 'x-webhound-primary-key'): string[] => {
    const stranger = root[field]?.find((name) => !known.includes(name));
    if (stranger !== undefined) throw badSchema(`schema.${field}`, `names "${stranger}", which is not a property`);
    return root[field] ?? [];
  };
  const required = namedIn('required');
  const marked = [
    ...namedIn('x-webhound-primary-key'),
    ...properties.filter(({ property }) => property['x-webhound-primary']).map(({ name }) => name),
  ];
  const keys = marked.length > 0 ? marked : [known.find((name) => required.includes(name)) ?? known[0]];

  const columns = properties.map(({ name, property }): Column => {
    const isArray = isArrayType(property.type);
    const field = `schema.properties.${name}${isArray ? '.items' : ''}.type`;
    return {
      name,
      description: property.description || property.title || '',
      type: typeNamed(isArray ? property.items?.type : property.type, field),
      isArray,
      isPrimary: keys.includes(name),
      required: keys.includes(name) || required.includes(name),
      format: formatNamed(property.format || property.items?.format),
    };
  });
  const warnings = properties.flatMap(({ name, property }) =>
    NOT_ENFORCED.filter((word) => word in property).map((word) => `schema.properties.${name}.${word} is not enforced.`),
  );
  const entity = { name: root.title || 'Extracted entity', description: root.description ?? '', criteria: [] };
  return {
    isKeyGuessed: marked.length === 0,
    schema: { entity, columns },
    warnings,
  };
}
