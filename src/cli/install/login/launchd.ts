import { homedir, userInfo } from 'node:os';
import { join } from 'node:path';
import { type CommandWords, runManager, type ServiceManager, succeeds, xmlText } from './manager.ts';

const LABEL = 'local.webhound.server';

export function launchd(): ServiceManager {
  const domain = `gui/${userInfo().uid}`;
  return {
    kind: 'launchd agent',
    file: join(homedir(), 'Library', 'LaunchAgents', `${LABEL}.plist`),
    render: (command) => Buffer.from(launchdAgent(command)),
    isAvailable: () => succeeds('launchctl', 'print-disabled', domain),
    // launchd loads every file in the folder at login, unless its label was once disabled.
    async register() {
      await runManager('launchctl', 'enable', `${domain}/${LABEL}`);
    },
    async unregister() {
      await runManager('launchctl', 'disable', `${domain}/${LABEL}`);
    },
    async isRegistered() {
      const overrides = await runManager('launchctl', 'print-disabled', domain);
      // Older releases of macOS say `true`.
      return !['disabled', 'true'].some((word) => overrides.includes(`"${LABEL}" => ${word}`));
    },
  };
}

export const launchdAgent = (command: CommandWords): string => `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
  <key>Label</key>
  <string>${LABEL}</string>
  <key>ProgramArguments</key>
  <array>
${command.map((word) => `    <string>${xmlText(word)}</string>`).join('\n')}
  </array>
  <key>RunAtLoad</key>
  <true/>
  <key>KeepAlive</key>
  <dict>
    <key>Crashed</key>
    <true/>
  </dict>
  <key>ProcessType</key>
  <string>Interactive</string>
</dict>
</plist>
`;
