import { z } from 'zod';
import { describeAccount } from '../present/account.ts';
import { presentOnboarding } from '../present/onboarding.ts';
import { defineTool, READ_ONLY } from '../tool.ts';

const HOSTED = ['hosted', 'manus'];
const LOCAL = [
  'codex',
  'claude_code',
  'cursor',
  'opencode',
  'claude_desktop',
  'vscode',
  'antigravity',
  'windsurf',
  'cline',
  'local',
];

function modeOf(client: string) {
  if (HOSTED.includes(client)) return 'hosted_oauth';
  return LOCAL.includes(client) ? 'local_agent' : 'safe_default';
}

export const onboarding = defineTool({
  name: 'webhound_onboarding',
  title: 'Guide a new user',
  description:
    'Gives a short conversation that leads a new user to a first report or dataset. Use it when they ask how to ' +
    'begin; for one question, use webhound_help. Spends nothing.',
  annotations: READ_ONLY,
  input: z.object({
    client: z
      .enum([...HOSTED, ...LOCAL, 'generic'])
      .default('generic')
      .describe('The client that you run in.'),
    capabilities: z
      .looseObject({})
      .optional()
      .describe('workspace_rules_supported: false if the client cannot keep rules in files.'),
    workspace_rules_requested: z.boolean().default(false).describe('The user asked for a workspace rule.'),
  }),
  async run({ client, capabilities, workspace_rules_requested: wantsRules }, { credits, caller, settings }) {
    const account = await credits.account(caller.userId);
    const mode = modeOf(client);
    const keepsRules = mode === 'local_agent' && capabilities?.workspace_rules_supported !== false;
    return {
      summary: describeAccount(account),
      client,
      client_mode: mode,
      no_spend: true,
      ...presentOnboarding(account, { keepsRules, wantsRules }, settings.publicUrl),
    };
  },
});
