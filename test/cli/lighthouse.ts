import { expect } from 'vitest';
import { eventually } from '../support/eventually.ts';
import { startFakeWeb } from '../support/sites.ts';

export const PROMPT = 'When was the Skerry Point lighthouse built?';
export const ANSWER = 'The Skerry Point lighthouse was built in 1874 by the engineer Ada Thorne.';

export const PAGE = {
  title: 'Skerry Point lighthouse',
  text: `${ANSWER}\nIt stands on a granite ledge at the mouth of the sound, and its lamp can be seen for eighteen miles.\nThe last keeper left in 1962, when the light was made automatic and the cottages were sold.`,
};

/** A small web whose searches can be held, which keeps a session running for as long as a test needs. */
export async function startLighthouseWeb(pages = [PAGE]) {
  const web = await startFakeWeb(pages);
  return {
    ...web,
    /** Gives the function that lets the searches through again. */
    hold() {
      let release = () => {};
      const released = new Promise((resolve) => {
        release = () => resolve(false);
      });
      web.setFault((_request, _response, url) => url.pathname === '/search' && released);
      return release;
    },
  };
}

/** Waits until a command shows progress, and gives the id of its session. */
export async function sessionOf(command) {
  await eventually(() => expect(command.stderr).toMatch(/^\[\d+ sources?, /m));
  return command.stderr.match(/^Session (\S+) has/m)?.[1];
}
