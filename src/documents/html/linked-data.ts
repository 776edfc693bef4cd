import { collapse, type Draft } from '../blocks.ts';
import { DATA_STEP } from '../document.ts';

type Item = Record<string, unknown>;

/** Items that describe the page, and not a thing that it is about. */
const PAGE_TYPES =
  /Article|BlogPosting|ForumPosting|Page\b|WebSite|List|Question|Navigation|(?:Image|Video)Object|Comment|Review/;
const UNWANTED = /^(?:@.*|name|description|image|logo|sameAs|review|potentialAction|mainEntityOfPage|text|.*Body)$/;
const MOST_LINES = 500;
const LONGEST_VALUE = 300;
const DEEPEST = 3;
/** The UN/CEFACT codes for the periods of a subscription, and the same as ISO 8601 durations. */
const PERIODS = new Map(
  Object.entries({ MON: 'month', P1M: 'month', ANN: 'year', P1Y: 'year', WEE: 'week', DAY: 'day', HUR: 'hour' }),
);

const isItem = (value: unknown): value is Item => typeof value === 'object' && value !== null && !Array.isArray(value);
const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : [value]);
const textOf = (value: unknown): string =>
  /^(?:string|number|boolean)$/.test(typeof value) ? collapse(`${value}`) : '';
const stepOf = (value: unknown): string => textOf(value).replaceAll(DATA_STEP.trim(), '>').replaceAll(': ', ' - ');

/** The page's JSON-LD items, with lists and graphs flattened. */
export function linkedDataOf(root: Element): Item[] {
  const itemsOf = (value: unknown): Item[] => {
    if (Array.isArray(value)) return value.flatMap(itemsOf);
    return isItem(value) ? [value, ...itemsOf(value['@graph'])] : [];
  };
  return [...root.querySelectorAll('script[type="application/ld+json"]')].flatMap((script) => {
    try {
      return itemsOf(JSON.parse(collapse(script.textContent ?? '')));
    } catch {
      // Broken JSON-LD is common, and the page reads the same without it.
      return [];
    }
  });
}

/** A plain value, a quantity with its unit, or another thing by its name. */
function statedValue(value: unknown): string {
  if (!isItem(value)) return textOf(value);
  const range = 'minValue' in value && 'maxValue' in value ? `${textOf(value.minValue)}-${textOf(value.maxValue)}` : '';
  const amount = textOf(value.value ?? value['@value']) || range;
  return amount ? collapse(`${amount} ${textOf(value.unitText ?? value.currency)}`) : textOf(value.name);
}

function priceOf(offer: Item): string {
  const terms = { ...offer, ...listOf(offer.priceSpecification).find(isItem) };
  const unit = { ...terms, ...listOf(terms.referenceQuantity).find(isItem) };
  const period = PERIODS.get(textOf(unit.unitCode ?? terms.billingDuration)) ?? textOf(unit.unitText).toLowerCase();
  const price = textOf(terms.price) || (textOf(terms.lowPrice) && `from ${textOf(terms.lowPrice)}`);
  return price && collapse(`${price} ${textOf(terms.priceCurrency)} ${period && `per ${period}`}`);
}

function linesOf(item: Item, path: string[]): string[] {
  const line = (steps: string[], value: string) =>
    value && value.length <= LONGEST_VALUE ? [`${[...path, ...steps].filter(Boolean).join(DATA_STEP)}: ${value}`] : [];
  return Object.entries(item).flatMap(([property, held]) => {
    if (UNWANTED.test(property)) return [];
    const values = listOf(held);
    const items = values.filter(isItem);
    if (property === 'offers')
      return items
        .flatMap((offer) => [offer, ...listOf(offer.offers).filter(isItem)])
        .flatMap((offer) => line([stepOf(offer.name), 'price'], priceOf(offer)));
    if (property === 'additionalProperty') return items.flatMap((one) => line([stepOf(one.name)], statedValue(one)));
    const label = stepOf(property.replace(/(?<=[a-z])(?=[A-Z])/g, ' ').toLowerCase()).replace(/^address /, '');
    const unnamed = path.length < DEEPEST ? items.filter((one) => !statedValue(one)) : [];
    return [
      ...line([label], values.map(statedValue).filter(Boolean).join('; ')),
      ...unnamed.flatMap((one) => linesOf(one, [...path, label])),
    ];
  });
}

/** What the page's JSON-LD says of named things, a line for each fact: "Acme › address › locality: Lyon". */
export function linkedDataDrafts(root: Element): Draft[] {
  const within = (item: Item) => [item.mainEntity, item.itemListElement, item.item].flat().filter(isItem);
  const top = linkedDataOf(root);
  const listed = top.flatMap(within);
  const lines = [...top, ...listed, ...listed.flatMap(within)]
    .filter((item) => textOf(item.name) && !listOf(item['@type']).some((type) => PAGE_TYPES.test(textOf(type))))
    .flatMap((item) => linesOf(item, [stepOf(item.name).slice(0, LONGEST_VALUE)]));
  return [...new Set(lines)].slice(0, MOST_LINES).map((text) => ({ kind: 'data', runs: [{ text }] }));
}
