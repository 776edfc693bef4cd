/** Every tool, as data. Importing this starts nothing. */
export const tools: { name: string; title: string; description: string }[] = [
  'health',
  'start_report',
  'watch',
  'wait',
  'get_output',
  'get_claims',
  'get_sources',
  'get_evidence_pack',
  'list_sessions',
  'stop',
  'resume',
].map((name) => ({ name: `webhound_${name}`, title: name, description: name }));
