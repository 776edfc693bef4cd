import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Page } from 'playwright-core';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];

export function launchChromium() {
  const onPath = NAMES.flatMap((name) => (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)));
  const executablePath = process.env.CHROMIUM_PATH || onPath.find(existsSync);
  if (!executablePath) throw new Error('Chromium is not on PATH. Install it, or set CHROMIUM_PATH.');
  return chromium.launch({ executablePath });
}

/** Keeps a light and a dark picture of the page, when SCREENSHOTS names a folder. */
export async function photograph(page: Page, name: string, { fullPage = true } = {}) {
  if (!process.env.SCREENSHOTS) return;
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const path = join(process.env.SCREENSHOTS, `${name}-${colorScheme}.png`);
    // Hiding the caret would take an inline style, which the pages forbid.
    await page.screenshot({ path, fullPage, caret: 'initial' });
  }
}

/** Keeps the page as it would be printed, when SCREENSHOTS names a folder. */
export async function keepPrinted(page: Page, name: string) {
  if (process.env.SCREENSHOTS) await page.pdf({ path: join(process.env.SCREENSHOTS, `${name}.pdf`), format: 'A4' });
}
