import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/**
 * Whom a request is counted against. Each proxy appends the address that it saw to X-Forwarded-For, and a client can
 * write what it likes before that. So the list is read from its end, for as long as the writer is a trusted proxy.
 */
export function clientAddress({ socket, headers }: IncomingMessage, trustedProxies: string[]): string {
  const ranges = trustedProxies.map((range) => ipaddr.parseCIDR(range));
  const isProxy = (address: Address) =>
    ranges.some((range) => range[0].kind() === address.kind() && address.match(range));
  const forwarded = String(headers['x-forwarded-for'] ?? '').split(',');

  let client = parse(socket.remoteAddress);
  while (client && isProxy(client)) {
    const before = parse(forwarded.pop());
    if (!before) break;
    client = before;
  }
  // One IPv6 customer holds a whole /64.
  return client instanceof ipaddr.IPv6 ? `${ipaddr.IPv6.networkAddressFromCIDR(`${client}/64`)}/64` : String(client);
}

/** Some proxies add the port. */
function parse(text = ''): Address | undefined {
  const bare = text.trim().replace(/^\[(.+)\](?::\d+)?$|^([\d.]+):\d+$/, '$1$2');
  return ipaddr.isValid(bare) ? ipaddr.process(bare) : undefined;
}
