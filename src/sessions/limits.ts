export const MIN_BUDGET_USD = 0.05;
export const DEFAULT_BUDGET_USD = 5;
export const MAX_BUDGET_USD = 500;
export const MAX_MINUTES = 30 * 24 * 60;
export const MAX_FILE_BYTES = 50 * 1024 * 1024;
