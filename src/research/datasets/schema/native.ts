import { z } from 'zod';
import type { Column, Schema } from '../table.ts';
import { badSchema, flag, formatNamed, isArrayType, parseFields, text, typeNamed } from './fields.ts';

const criteria = z.array(z.string().trim()).nullish();

const Attribute = z.object({
  name: z.string().trim(),
  description: text,
  type: text,
  item_type: text,
  items: z.object({ type: text }).nullish(),
  is_array: flag,
  is_primary: flag,
  required: flag,
  format: text,
  standard_format: text,
});

const Native = z.object({
  entity: z.object({ name: text, description: text, criteria }).nullish(),
  entity_name: text,
  entity_description: text,
  entity_criteria: criteria,
  attributes: z.array(Attribute),
});

export function readNative(given: object): Schema {
  const { entity, attributes, ...flat } = parseFields(Native, given);
  const name = entity?.name || flat.entity_name;
  if (!name) throw badSchema('schema.entity_name', 'is required', 'Say what one row is, such as "Company".');
  return {
    entity: {
      name,
      description: entity?.description || flat.entity_description || '',
      criteria: [...new Set(entity?.criteria ?? flat.entity_criteria)].filter(Boolean),
    },
    columns: attributes.map((attribute, at) => toColumn(attribute, `schema.attributes[${at}]`)),
  };
}

function toColumn(attribute: z.output<typeof Attribute>, field: string): Column {
  const isList = isArrayType(attribute.type);
  const isArray = isList || attribute.is_array === true;
  const itemType = isArray && (attribute.items?.type || attribute.item_type);
  const ownType = (!isList && attribute.type) || 'string';
  return {
    name: attribute.name,
    description: attribute.description ?? '',
    type: itemType ? typeNamed(itemType, `${field}.items.type`) : typeNamed(ownType, `${field}.type`),
    isArray,
    isPrimary: attribute.is_primary === true,
    required: attribute.is_primary === true || attribute.required === true,
    format: attribute.standard_format || formatNamed(attribute.format),
  };
}

/** The form in which a schema is echoed. `readNative` gives the same schema back from it. */
export const writeNative = ({ entity, columns }: Schema) => ({
  entity,
  entity_name: entity.name,
  entity_description: entity.description,
  entity_criteria: entity.criteria,
  attributes: columns.map((column) => ({
    name: column.name,
    description: column.description,
    type: column.type,
    is_array: column.isArray,
    is_primary: column.isPrimary,
    required: column.required,
    standard_format: column.format,
    action: 'add',
  })),
});
