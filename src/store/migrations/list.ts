import type { Migration } from 'kysely';
import * as accounts from './001-accounts.ts';
import * as sessions from './002-sessions.ts';
import * as ledger from './003-ledger.ts';
import * as dailyCap from './004-daily-cap.ts';
import * as tokens from './005-tokens.ts';
import * as checkReplies from './006-check-replies.ts';
import * as rowCount from './007-row-count.ts';
import * as steering from './008-steering.ts';
import * as credits from './009-credits.ts';
import * as uploads from './010-uploads.ts';
import * as shareLinks from './011-share-links.ts';
import * as noCreditsAtFirst from './012-no-credits-at-first.ts';
import * as searchCharges from './013-search-charges.ts';
import * as serviceGates from './014-service-gates.ts';
import * as vectors from './015-vectors.ts';
import * as reportEvidence from './016-report-evidence.ts';
import * as memories from './017-memories.ts';
import * as rechecks from './018-rechecks.ts';
import * as recall from './019-recall.ts';
import * as team from './020-team.ts';
import * as checks from './021-checks.ts';
import * as answer from './022-answer.ts';
import * as sourceRecords from './023-source-records.ts';
import * as sharedPages from './024-shared-pages.ts';
import * as addressSecrets from './025-address-secrets.ts';
import * as readOnlyKeys from './026-read-only-keys.ts';

/** A migration that has been released never changes: add another. */
export const MIGRATIONS: Record<string, Migration> = {
  '001-accounts': accounts,
  '002-sessions': sessions,
  '003-ledger': ledger,
  '004-daily-cap': dailyCap,
  '005-tokens': tokens,
  '006-check-replies': checkReplies,
  '007-row-count': rowCount,
  '008-steering': steering,
  '009-credits': credits,
  '010-uploads': uploads,
  '011-share-links': shareLinks,
  '012-no-credits-at-first': noCreditsAtFirst,
  '013-search-charges': searchCharges,
  '014-service-gates': serviceGates,
  '015-vectors': vectors,
  '016-report-evidence': reportEvidence,
  '017-memories': memories,
  '018-rechecks': rechecks,
  '019-recall': recall,
  '020-team': team,
  '021-checks': checks,
  '022-answer': answer,
  '023-source-records': sourceRecords,
  '024-shared-pages': sharedPages,
  '025-address-secrets': addressSecrets,
  '026-read-only-keys': readOnlyKeys,
};
