import { generateKeyPairSync } from 'node:crypto';
import { symlinkSync } from 'node:fs';
import { join, relative, sep } from 'node:path';
import { expect, test } from 'vitest';
import { collectFiles } from '../../src/cli/files/collect.ts';
import { folderWith } from '../support/cli.ts';

const KEY = generateKeyPairSync('ed25519').privateKey.export({ type: 'pkcs8', format: 'pem' });

const taken = (root, ...paths) =>
  collectFiles(paths.map((path) => join(root, path))).files.map(({ path }) =>
    relative(root, path).replaceAll(sep, '/'),
  );

test("a folder is read by git's rules", () => {
  const root = folderWith({
    '.git/info/exclude': 'mine.md\n',
    '.gitignore': '\uFEFF*.log\r\nbuild/\r\n/top.md\r\n',
    'build/.gitignore': '',
    'docs/.gitignore': '!kept.log\n!build/\ndraft*\n',
    ...Object.fromEntries(
      ['README.md', 'mine.md', 'top.md', 'run.log', 'build/a.md', 'build/b.log', 'env/pyvenv.cfg', 'env/lib.py']
        .concat(['top.md', 'kept.log', 'run.log', 'draft.md', 'build/a.md'].map((name) => `docs/${name}`))
        .map((name) => [name, 'Text.']),
    ),
  });
  symlinkSync(join(root, 'build/a.md'), join(root, 'link.md'));
  const docs = ['docs/build/a.md', 'docs/kept.log', 'docs/top.md'];
  expect(taken(root, '.')).toEqual(['README.md', ...docs]);
  expect(taken(root, 'docs')).toEqual(docs);
  expect(taken(root, 'build', 'run.log')).toEqual(['build/a.md', 'run.log']);
});

test.each([
  ['service-account.json', JSON.stringify({ private_key: KEY })],
  ['notes.md', `The key:\n${KEY}`],
  ['notes.txt', Buffer.from(`\uFEFF${KEY}`, 'utf16le')],
  ['deploy.py', `token = "ghp_${'aB3'.repeat(12)}"`],
  ['config/secrets.yml', 'a: b'],
  ['database.yml', 'production:\n  password: hunter22\n'],
  ['settings.py', 'DB_PASSWORD = "py8Xq2Lm"'],
  ['databases.py', 'DATABASES={"default":{"PASSWORD":"py8Xq2Lm"}}'],
  ['typed.py', "api_key: str = 'py8Xq2Lm'"],
  ['environment.py', 'os.environ["DB_PASSWORD"] = "py8Xq2Lm"'],
  ['config.js', 'module.exports={db:{password:"py8Xq2Lm"}}'],
  ['app.toml', 'url = "postgres://app:hunter22@db/app"'],
])('%s holds a credential, and is taken only when it is named', (name, content) => {
  const root = folderWith({ 'a.md': 'Text.', [name]: content });
  expect(taken(root, '.')).toEqual(['a.md']);
  expect(taken(root, '.', name)).toEqual(['a.md', name]);
});

test('files that only speak of credentials are taken', () => {
  const files = {
    'compose.yaml': 'password: $DB_PASSWORD\napi_key: <your-key>\nsecret: false',
    'login.py': 'password = getpass()\nkind = a ? "password" : "hidden"\nENV_PASSWORD = "DB_PASSWORD"',
    'manual.md': 'connect(password="mypassword", api_key="sk-...", secret="<your-secret>", passwd="secret123")',
    'secrets.md': 'A key begins with `-----BEGIN PRIVATE KEY-----`. Use AKIAIOSFODNN7EXAMPLE, or `password: hunter22`.',
    'secrets.ts': 'const password = readPassword(); // sk-learn-is-not-a-token-at-all',
  };
  expect(taken(folderWith(files), '.')).toEqual(Object.keys(files));
});
