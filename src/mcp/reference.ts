import { tools } from './tools.ts';

/** The text of docs/tools.md. */
export function renderToolReference(): string {
  return `# Tools\n\n${tools.map(({ name }) => `- \`${name}\``).join('\n')}\n`;
}
