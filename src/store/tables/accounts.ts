import type { Generated } from 'kysely';

/** A `hash` is the SHA-256 of a secret that is itself never stored. */
export interface AccountTables {
  users: {
    id: string;
    name: string;
    /** In lower case. The owner has none. */
    email: string | null;
    password_hash: string | null;
    /** The issuer and subject at the company's OpenID provider. */
    company_identity: string | null;
    disabled_at: Date | null;
    is_owner: Generated<boolean>;
    created_at: Generated<Date>;
    /** The most that the user may ever be charged, in millionths of a dollar. 0 at first, and null for no cap. */
    credit_limit: Generated<number | null>;
    charged_for_deleted: Generated<number>;
    /** For paid searches outside any session. */
    charged_for_searches: Generated<number>;
    free_run_used: Generated<boolean>;
    default_budget: number | null;
    default_product: 'report' | 'dataset' | null;
    use_free_run: boolean | null;
  };
  api_keys: {
    id: string;
    owner_id: string;
    name: string;
    read_only: Generated<boolean>;
    /** The key's first characters, by which its holder can recognise it. */
    prefix: string;
    hash: string;
    created_at: Generated<Date>;
    last_used_at: Date | null;
  };
  sign_in_tickets: {
    hash: string;
    kind: 'link' | 'code' | 'password';
    owner_id: string;
    next: string;
    expires_at: Date;
  };
  browser_sessions: { hash: string; owner_id: string; expires_at: Date };
  attempt_windows: { name: string; attempts: number; expires_at: Date };
  oauth_records: {
    kind: string;
    hash: string;
    /** Null for a registered client, and for a request that nobody has approved yet. */
    owner_id: string | null;
    grant_id: string | null;
    /** JSON, as text: `jsonb` refuses some strings that a client may send. */
    payload: string;
    consumed_at: Date | null;
    expires_at: Date | null;
  };
  server_secrets: { name: string; value: string };
}

/** Begins the name of each row of `server_secrets` that is a setting which all processes share. */
export const SETTING_PREFIX = 'setting:';
