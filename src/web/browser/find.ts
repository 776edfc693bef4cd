import { accessSync, constants, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, isAbsolute, join } from 'node:path';

const COMMANDS = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome'];

/** The program that WEBHOUND_BROWSER names, or else the first Chromium or Chrome on this machine. */
export function findBrowser(setting: string | undefined): string | undefined {
  if (isOff(setting)) return undefined;
  if (setting) return (isAbsolute(setting) ? [setting] : onPath(setting)).find(isProgram);
  return [...COMMANDS.flatMap(onPath), ...usualPlaces()].find(isProgram);
}

/** Why `findBrowser` found none, and what to do about it. */
export function whyNoBrowser(setting: string | undefined): string {
  if (isOff(setting)) return 'WEBHOUND_BROWSER is off; to use one, run `webhound config unset WEBHOUND_BROWSER`.';
  if (setting) return `WEBHOUND_BROWSER names ${setting}, which is not a program; correct it or unset it.`;
  return 'Install Chromium or Chrome, or give its path to `webhound config set WEBHOUND_BROWSER`.';
}

const isOff = (setting: string | undefined): boolean => setting?.toLowerCase() === 'off';

function onPath(command: string): string[] {
  const file = process.platform === 'win32' && !command.endsWith('.exe') ? `${command}.exe` : command;
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => isAbsolute(folder));
  return folders.map((folder) => join(folder, file));
}

function usualPlaces(): string[] {
  if (process.platform === 'darwin') {
    return ['/Applications', join(homedir(), 'Applications')].flatMap((folder) =>
      ['Chromium', 'Google Chrome'].map((name) => join(folder, `${name}.app`, 'Contents', 'MacOS', name)),
    );
  }
  if (process.platform === 'win32') {
    const { LOCALAPPDATA, PROGRAMFILES, 'PROGRAMFILES(X86)': olderPrograms } = process.env;
    return [LOCALAPPDATA, PROGRAMFILES, olderPrograms].flatMap((folder) =>
      folder ? ['Chromium', 'Google\\Chrome'].map((name) => join(folder, name, 'Application', 'chrome.exe')) : [],
    );
  }
  return ['/usr/bin/chromium', '/usr/bin/chromium-browser', '/opt/google/chrome/chrome', '/snap/bin/chromium'];
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}
