import { IncomingMessage } from 'node:http';
import { WebhoundError } from '../../errors.ts';
import { isOurResource, ROUTES, SCOPES } from './metadata.ts';
import { acceptedRegistration } from './registration.ts';

const MAX_BODY_BYTES = 32 * 1024;
const AUTHORIZE_PARAMETERS = [
  'client_id',
  'redirect_uri',
  'response_type',
  'state',
  'code_challenge',
  'code_challenge_method',
  'resource',
];

/**
 * Editors differ in the scopes, resources and OpenID parameters that they send, and the provider is strict
 * about all three. This gives it the same request in the one form that it is set up for.
 */
export async function translate(request: IncomingMessage, url: URL): Promise<IncomingMessage> {
  const query = url.pathname === ROUTES.authorization ? `?${authorizeQuery(url)}` : '';
  const body = Buffer.from(translateBody(url, await readBody(request)));

  const translated = new IncomingMessage(request.socket);
  translated.method = request.method;
  translated.url = url.pathname + query;
  const { 'transfer-encoding': _chunked, ...headers } = request.headers;
  translated.headers = {
    ...headers,
    'content-length': String(body.length),
    // The provider builds its addresses from these, and they must be the public ones whatever was sent.
    'x-forwarded-host': url.host,
    'x-forwarded-proto': url.protocol.slice(0, -1),
  };
  translated.push(body);
  translated.push(null);
  translated.complete = true;
  return translated;
}

function authorizeQuery(url: URL): URLSearchParams {
  const query = new URLSearchParams([...url.searchParams].filter(([name]) => AUTHORIZE_PARAMETERS.includes(name)));
  query.set('scope', SCOPES.join(' '));
  return withoutOurResources(query, url.origin);
}

function translateBody(url: URL, body: string): string {
  if (url.pathname === ROUTES.registration && body) return JSON.stringify(acceptedRegistration(body));
  if (url.pathname !== ROUTES.token) return body;
  const form = new URLSearchParams(body);
  form.delete('scope');
  return withoutOurResources(form, url.origin).toString();
}

/** Every spelling of this server becomes the default resource. Any other stays, for the provider to refuse. */
const withoutOurResources = (parameters: URLSearchParams, issuer: string): URLSearchParams =>
  new URLSearchParams(
    [...parameters].filter(([name, value]) => name !== 'resource' || (value && !isOurResource(issuer, value))),
  );

const tooLarge = () => new WebhoundError('invalid_request', `Send at most ${MAX_BODY_BYTES} bytes.`, { status: 413 });

async function readBody(request: IncomingMessage): Promise<string> {
  const chunks: Buffer[] = [];
  let size = 0;
  if (Number(request.headers['content-length']) > MAX_BODY_BYTES) throw tooLarge();
  for await (const chunk of request.iterator({ destroyOnReturn: false })) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks).toString();
}
