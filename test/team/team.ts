import { request as forward } from 'node:http';
import { createKeys } from '../../src/accounts/keys.ts';
import { openStore } from '../../src/store/store.ts';
import { createCli } from '../support/cli.ts';
import { emptyHome } from '../support/database.ts';
import { eventually } from '../support/eventually.ts';
import { createDatabase, query } from '../support/postgres.ts';
import { connect } from '../support/product.ts';
import { serve } from '../support/sites.ts';

/** Sends each request to the next server, so that no two in a row meet the same process. */
async function startProxy(origins) {
  let turn = 0;
  return serve((request, response) => {
    const { method, url, headers } = request;
    const upstream = forward(origins[turn++ % origins.length] + url, { method, headers }, (reply) => {
      reply.pipe(response.writeHead(reply.statusCode, reply.headers));
    });
    request.pipe(upstream.on('error', () => response.destroy()));
  });
}

/** Real processes, each with a data folder and a port of its own, that share only a database and a proxy. */
export async function createTeam(settings = {}) {
  const databaseUrl = settings.DATABASE_URL ?? (await createDatabase(process.env.TEST_DATABASE_URL));
  const origins = [];
  const proxy = await startProxy(origins);
  const members = [];
  const clients = [];

  async function start(args, own) {
    const shared = { DATABASE_URL: databaseUrl, WEBHOUND_PUBLIC_URL: proxy.url, WEBHOUND_LOG: 'debug', ...settings };
    const cli = await createCli({ WEBHOUND_HOME: emptyHome(), ...shared, ...own });
    const command = cli.start(args);
    /** The log's lines. The first line of its output is for people. */
    const log = () =>
      command.stderr
        .split('\n')
        .slice(0, -1)
        .filter((line) => !line.startsWith('Webhound is running'))
        .map((line) => JSON.parse(line));
    const member = Object.assign(command, { cli, origin: cli.origin, log });
    members.push(member);
    await eventually(() => {
      if (!command.stderr.includes('Webhound is running')) throw new Error(`Not up: ${command.stderr}`);
    });
    return member;
  }

  return {
    url: proxy.url,
    databaseUrl,
    members,
    query: (text, values) => query(databaseUrl, text, values),
    /** Takes a server out of the proxy. */
    forget: ({ origin }) => origins.splice(origins.indexOf(origin), 1),
    worker: (own = {}) => start(['worker', '--listen'], own),
    /** It runs no session itself, unless `own` gives it slots. */
    async server(own = {}) {
      const server = await start(['serve'], { WEBHOUND_SLOTS: '0', ...own });
      origins.push(server.origin);
      /** Calls a route of this server, as its `webhound` command does. */
      async function post(path) {
        const headers = { authorization: `Bearer ${server.cli.server().token}` };
        const response = await fetch(`${server.origin}/api/v2${path}`, { method: 'POST', headers, body: '{}' });
        return (await response.json()).data;
      }
      return Object.assign(server, { post });
    },
    /** Gives the new user's API key. */
    async addUser(id) {
      const { db, close } = await openStore({ home: emptyHome(), databaseUrl });
      await db.insertInto('users').values({ id, name: id, credit_limit: null }).execute();
      return (await createKeys(db).create(id).finally(close)).key;
    },
    async connect(bearer, origin = proxy.url) {
      const connection = await connect(`${origin}/api/v2/mcp`, bearer);
      clients.push(connection.client);
      return connection;
    },
    async close() {
      await Promise.all(clients.map((client) => client.close()));
      for (const { child } of members) child.kill('SIGKILL');
      await Promise.all([proxy.close(), ...members.map(({ ended }) => ended)]);
    },
  };
}

export const readiness = async ({ origin }) => (await fetch(`${origin}/ready`)).status;
