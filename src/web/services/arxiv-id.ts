const ID = /^(?:(\d{4}\.\d{4,5})|([a-z]+(?:-[a-z]+)?)(?:\.[a-z-]+)?(\/\d{7}))(v\d+)?$/;
const PAPER_PAGE = /^(?:https?:\/\/)?(?:(?:www|export)\.)?(?:arxiv|alphaxiv)\.org\/(?:abs|pdf|html|overview)\/([^?#]+)/;
const LABEL = /^(?:arxiv:\s*|(?:https?:\/\/doi\.org\/)?10\.48550\/arxiv\.)/;

/** The id, with its version if it has one, in a bare id or the address of a paper. Undefined for anything else. */
export function parseArxivId(given: string): string | undefined {
  const text = given.trim().toLowerCase();
  const bare = (PAPER_PAGE.exec(text)?.[1] ?? text.replace(LABEL, '')).replace(/(\.pdf|\.md)?\/?$/, '');
  // The subject class of an old id, as in math.GT/0309136, is no part of it.
  return ID.exec(bare.replace('%2f', '/'))?.slice(1).join('');
}
