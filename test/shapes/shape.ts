/** Whether these are present depends on timing, or on which passage was quoted. */
const OPTIONAL = /^(estimated_(total|remaining)_minutes|heading|site|location)$/;
/** What these hold depends on the course that research took, so only their kind is recorded. */
const OPAQUE = /^(alerts|rejections|phase_summaries|events|by_phase|by_backend|skipped_sources)$/;
const LINE_LENGTH = 120;

const kindOf = (value) => (value === null ? 'null' : Array.isArray(value) ? 'list' : typeof value);

/** The keys and types of some values, taken together. A list of plain values is `list`, also when it is empty. */
export function shapeOf(values) {
  const kinds = [...new Set(values.map(kindOf))].sort();
  const describe = (kind) => {
    const same = values.filter((value) => kindOf(value) === kind);
    if (kind === 'object') return `{${fieldsOf(same).join(', ')}}`;
    const items = kind === 'list' ? same.flat().filter((item) => kindOf(item) === 'object') : [];
    return items.length > 0 ? `[${shapeOf(items)}]` : kind;
  };
  return kinds.map(describe).join('|');
}

/** Most fields are text, so those go by their name alone. */
function fieldsOf(objects) {
  const keys = [...new Set(objects.flatMap(Object.keys))].filter((key) => !OPTIONAL.test(key)).sort();
  return keys.map((key) => {
    const values = objects.filter((object) => key in object).map((object) => object[key]);
    const shape = OPAQUE.test(key) ? kindOf(values[0]) : shapeOf(values);
    return shape === 'string' ? key : `${key}: ${shape}`;
  });
}

/** One entry for each name. A shape that an earlier entry has is given by that entry's name. */
export function renderShapes(shapes) {
  const firstWith = new Map();
  const entries = [...shapes].map(([name, shape]) => {
    if (firstWith.has(shape)) return `${name} = ${firstWith.get(shape)}`;
    firstWith.set(shape, name);
    return `${name} ${shape}`.match(new RegExp(`\\S.{0,${LINE_LENGTH}}(,(?= )|$)`, 'g')).join('\n  ');
  });
  return `${entries.join('\n')}\n`;
}
