import { type Model, type Models, ROLES } from '../../models/contract.ts';
import { formatDollars, type Micros } from '../../money.ts';

const namesOf = (models: Model[]): string[] => [...new Set(models.map(({ id }) => id))];

export const billedModels = (models: Models | undefined): string[] =>
  namesOf(Object.values(models ?? {}).filter(({ isBilled }) => isBilled));

export const presentEngine = (models: Models | undefined) => ({
  engine: models ? 'model' : 'extractive',
  ...(models && { models: Object.fromEntries(ROLES.map((role) => [role, models[role].id])) }),
  billable: billedModels(models),
});

/** Completes "Started, with ...". */
export function describeEngine(models: Models | undefined, budget: Micros): string {
  const engine = models ? `the model engine (${namesOf(Object.values(models)).join(', ')})` : 'the extractive engine';
  const billed = billedModels(models);
  const amount = formatDollars(budget);
  return billed.length === 0
    ? `${engine} and an effort budget of ${amount}. Nothing can be billed.`
    : `${engine} and a budget of ${amount}. Up to ${amount} of real money can be billed, for ${billed.join(' and ')}.`;
}

export const modelAlert = (message: string) => ({
  severity: 'warning',
  code: 'model_unreachable',
  message,
  next_action: 'Check its address and that it is running. Until it answers, steps fall back to the extractive engine.',
});
