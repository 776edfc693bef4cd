import { Ajv2020 } from 'ajv/dist/2020.js';
import matter from 'gray-matter';
import { z } from 'zod';
import { type BundleFiles, skill } from '../src/bundle/plugin.ts';
import { manifestSchemas } from './manifest-schemas.ts';

const text = z.string().min(1);

const frontMatterSchemas = {
  [`skills/${skill.name}/SKILL.md`]: z.strictObject({
    name: z.literal(skill.name),
    description: text.max(1024),
    license: text,
  }),
  'POWER.md': z.strictObject({
    name: text,
    displayName: text,
    description: text,
    keywords: z.array(text).min(1),
    author: text,
  }),
};

/** About 5,000 tokens, the most that the Agent Skills format advises. */
const MAX_GUIDE_CHARACTERS = 20_000;

const CREDENTIALS = {
  'an API key': /\b(wh_|sk-|gh[pousr]_)[\w-]{16,}/,
  'a bearer token': /\bBearer\s+[\w.~+/-]{16,}/i,
  'a password in a URL': /:\/\/[^\s/@"]+@/,
  'a secret in a URL': /[?&][\w-]*(key|token|secret|password)=/i,
  'a field for a secret': /"(headers|env|authorization|[\w-]*(key|token|secret|password))"\s*:/i,
};

/** Everything that is wrong with a bundle, one line for each. `toolNames` are the tools that /mcp lists. */
export function bundleProblems(files: BundleFiles, toolNames: string[]): string[] {
  const each = <Schema>(schemas: Record<string, Schema>, check: (content: string, schema: Schema) => string[]) =>
    Object.entries(schemas).flatMap(([path, schema]) => {
      const content = files[path];
      return (content === undefined ? ['is missing'] : check(content, schema)).map((problem) => `${path} ${problem}`);
    });
  const malformed = [...each(manifestSchemas, manifestProblems), ...each(frontMatterSchemas, guideProblems)];
  return [
    ...malformed,
    ...(malformed.length === 0 ? mismatches(files) : []),
    ...each(files, credentials),
    ...each(frontMatterSchemas, (content) => unknownTools(content, toolNames)),
  ];
}

function manifestProblems(content: string, schema: object): string[] {
  const validate = new Ajv2020({ allErrors: true }).compile(schema);
  validate(JSON.parse(content));
  return (validate.errors ?? []).map(
    (error) => `at "${error.instancePath || '/'}" ${error.message} ${JSON.stringify(error.params)}`,
  );
}

function guideProblems(content: string, schema: z.ZodType): string[] {
  const issues = schema.safeParse(matter(content).data).error?.issues ?? [];
  return [
    ...issues.map((issue) => `has bad front matter at "${issue.path.join('.')}": ${issue.message}`),
    ...(content.length > MAX_GUIDE_CHARACTERS ? [`is longer than ${MAX_GUIDE_CHARACTERS} characters`] : []),
  ];
}

const credentials = (content: string): string[] =>
  Object.entries(CREDENTIALS).flatMap(([kind, pattern]) => (pattern.test(content) ? `holds ${kind}` : []));

const unknownTools = (content: string, toolNames: string[]): string[] =>
  [...new Set(content.match(/\bwebhound_\w+/g))]
    .filter((name) => !toolNames.includes(name))
    .map((name) => `names the tool ${name}, which /mcp does not list`);

/** Wherever two files state the same fact about the plugin, they must agree. */
function mismatches(files: BundleFiles): string[] {
  const firstSeen = new Map<string, { path: string; value: unknown }>();
  const problems: string[] = [];
  for (const [path, content] of Object.entries(files)) {
    for (const [fact, value] of Object.entries(factsIn(path, content))) {
      if (value === undefined) continue;
      const first = firstSeen.get(fact) ?? { path, value };
      firstSeen.set(fact, first);
      if (first.value !== value)
        problems.push(`${path} has the ${fact} "${value}", but ${first.path} has "${first.value}"`);
    }
  }
  return problems;
}

function factsIn(path: string, content: string): Record<string, unknown> {
  if (path.startsWith('skills/')) return {};
  const data = path.endsWith('.md') ? matter(content).data : JSON.parse(content);
  const { name, version, description, license, mcpServers } = data.plugins?.[0] ?? data;
  return { name, version, description, license, endpoint: mcpServers?.webhound?.url };
}
