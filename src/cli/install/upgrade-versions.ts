const parts = (version: string) => {
  const [, release = '', preview] = version.match(/^([^-+]*)(?:-([^+]*))?/) ?? [];
  return { release, preview };
};

const compare = new Intl.Collator('en', { numeric: true }).compare;

/** 0.9.0 is older than 0.10.0-rc.1, which is older than 0.10.0. */
export function isOlder(version: string, other: string): boolean {
  const [a, b] = [parts(version), parts(other)];
  if (a.release !== b.release) return compare(a.release, b.release) < 0;
  if (a.preview === undefined) return false;
  return b.preview === undefined || compare(a.preview, b.preview) < 0;
}
