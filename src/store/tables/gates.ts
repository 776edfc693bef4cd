import type { Generated } from 'kysely';

export interface GateTables {
  /** Times are epoch milliseconds. `spent_until` holds when each request stops counting against the allowance. */
  service_gates: {
    service: string;
    paused_until: Generated<number>;
    next_start_at: Generated<number>;
    spent_until: Generated<number[]>;
  };
}
