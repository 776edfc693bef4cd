export const PACK_FORMAT = 'webhound-evidence-1';
export const PACK_FILE = 'pack.json';
/** The hash of every other file, as `sha256sum --check` reads them. */
export const SUMS_FILE = 'SHA256SUMS';
/** Only a finished report has this name. Its marks are the numbers of the pack's sources. */
export const REPORT_FILE = 'report.md';
