import { homedir } from 'node:os';
import { join } from 'node:path';
import { type CommandWords, runManager, type ServiceManager, succeeds } from './manager.ts';

const UNIT = 'webhound.service';

export const systemd = (): ServiceManager => ({
  kind: 'systemd user unit',
  file: join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'systemd', 'user', UNIT),
  render: (command) => Buffer.from(systemdUnit(command)),
  isAvailable: () => succeeds('systemctl', '--user', 'show', '--property=Version'),
  async register() {
    await runManager('systemctl', '--user', 'enable', UNIT);
  },
  async unregister() {
    await runManager('systemctl', '--user', 'disable', UNIT);
  },
  isRegistered: () => succeeds('systemctl', '--user', 'is-enabled', UNIT),
});

export function systemdUnit(command: CommandWords): string {
  // systemd refuses quotes in a program's own path and reads `$` there differently, so such a path goes as an argument.
  const words = /["'\\$]/.test(command[0]) ? ['/bin/sh', '-c', 'exec "$0" "$@"', ...command] : command;
  return `[Unit]
Description=Webhound research server

[Service]
ExecStart=${words.map(quote).join(' ')}
Restart=on-failure
RestartSec=5
# 1 means that Webhound has already tried again, and given up.
RestartPreventExitStatus=1
# Webhound passes SIGTERM on to its server, which a second one would cut short.
KillMode=mixed

[Install]
WantedBy=default.target
`;
}

const quote = (word: string): string => `"${word.replace(/["\\]/g, '\\$&').replace(/[%$]/g, '$&$&')}"`;
