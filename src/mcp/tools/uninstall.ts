import { z } from 'zod';
import text from '../text/uninstall.json' with { type: 'json' };
import { defineTool, READ_ONLY } from '../tool.ts';

const CLIENTS = Object.keys(text.clients).filter((name): name is keyof typeof text.clients => name in text.clients);

export const uninstall = defineTool({
  name: 'webhound_uninstall',
  title: 'Explain how to uninstall',
  description:
    'Gives the steps that remove Webhound from a client. Use it when the user wants it gone. It only advises: ' +
    'nothing is removed or revoked. Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({
    client: z.enum(CLIENTS).default('generic').describe('The client to remove it from.'),
    include_rules_cleanup: z.boolean().default(true).describe('Also say where saved rules may be.'),
  }),
  async run({ client, include_rules_cleanup: withRules }) {
    const { label, remove, rules } = text.clients[client];
    return {
      summary: 'These steps remove Webhound. Nothing has been changed.',
      client,
      client_label: label,
      steps: [remove, ...(withRules ? [text.rulesStep] : []), text.serverStep],
      likely_rule_locations: withRules ? rules : [],
      key_revocation_note: text.keyNote,
      suggested_user_facing_wording: text.wording,
      guidance_only: true,
      revokes_key: false,
      no_spend: true,
    };
  },
});
