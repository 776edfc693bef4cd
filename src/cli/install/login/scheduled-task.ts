import { userInfo } from 'node:os';
import { join } from 'node:path';
import { type CommandWords, runManager, type ServiceManager, succeeds, unusableWord, xmlText } from './manager.ts';

/** `folder` keeps the task's definition, of which Windows takes a copy. */
export function scheduledTask(folder: string): ServiceManager {
  const { username } = userInfo();
  const user = process.env.USERDOMAIN ? `${process.env.USERDOMAIN}\\${username}` : username;
  // All the users of a machine share one list of tasks.
  const name = `Webhound for ${username}`;
  const file = join(folder, 'login-task.xml');
  return {
    kind: 'scheduled task',
    file,
    render: (command) => Buffer.from(`\ufeff${taskDefinition(command, user)}`, 'utf16le'),
    isAvailable: () => succeeds('schtasks', '/Query', '/?'),
    async register() {
      await runManager('schtasks', '/Create', '/TN', name, '/XML', file, '/F');
    },
    async unregister() {
      await runManager('schtasks', '/Delete', '/TN', name, '/F');
    },
    isRegistered: () => succeeds('schtasks', '/Query', '/TN', name),
  };
}

/** A trigger for one user needs no administrator, and a headless console host shows no window. */
export const taskDefinition = (command: CommandWords, user: string): string => `<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <RegistrationInfo>
    <Description>Webhound research server</Description>
  </RegistrationInfo>
  <Triggers>
    <LogonTrigger>
      <UserId>${xmlText(user)}</UserId>
    </LogonTrigger>
  </Triggers>
  <Principals>
    <Principal id="Owner">
      <UserId>${xmlText(user)}</UserId>
      <LogonType>InteractiveToken</LogonType>
      <RunLevel>LeastPrivilege</RunLevel>
    </Principal>
  </Principals>
  <Settings>
    <MultipleInstancesPolicy>IgnoreNew</MultipleInstancesPolicy>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="Owner">
    <Exec>
      <Command>%SystemRoot%\\System32\\conhost.exe</Command>
      <Arguments>--headless ${xmlText(command.map(quote).join(' '))}</Arguments>
    </Exec>
  </Actions>
</Task>
`;

function quote(word: string): string {
  // Task Scheduler has no way to escape these.
  const variable = /%[^%\\]+%|\$\(\w+\)/.exec(word);
  if (variable) throw unusableWord(word, `Windows would read ${variable[0]} as a variable`);
  // Backslashes are special only before a quote, which includes the closing one.
  return `"${word.replace(/(\\*)"/g, '$1$1\\"').replace(/\\+$/, '$&$&')}"`;
}
