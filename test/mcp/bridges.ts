/** A small web about bridges, and a way to keep its sessions running. */

export const PROMPT = 'Who designed the Harwick Bridge?';
export const QUOTE = 'The Harwick Bridge was designed by Elin Marsh and opened to traffic in 1931.';

const LANES = 'It carries two lanes over the river Teal.';
/** Short paragraphs are quoted together. A claim has them in one line. */
export const PASSAGE = `${QUOTE}\n${LANES}`;
export const CLAIM = `${QUOTE} ${LANES}`;

export const PAGES = [
  { title: 'Harwick Bridge', text: PASSAGE },
  { title: 'Elin Marsh', text: 'Elin Marsh was an engineer who designed the Harwick Bridge and two dams.' },
];

/** Leaves every request to the web unanswered, until the function that it returns is called. */
export function hold(web) {
  let release = () => {};
  const released = new Promise((resolve) => {
    release = resolve;
  });
  web.setFault(() => released);
  return () => {
    web.setFault(undefined);
    release();
  };
}
