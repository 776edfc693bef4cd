/** A browser shares a host's cookies among its ports, so two servers on one machine need different names. */
export function cookieName(publicUrl: string, purpose: 'session' | 'oauth' | 'consent' | 'resume' | 'company'): string {
  const { port } = new URL(publicUrl);
  return port ? `webhound_${port}_${purpose}` : `webhound_${purpose}`;
}
