import {
  deserializeMessage,
  isJSONRPCNotification,
  isJSONRPCRequest,
  isJSONRPCResponse,
  type JSONRPCMessage,
  ProtocolErrorCode,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { messageOf, WebhoundError } from '../../errors.ts';
import type { ServerFile } from '../../server-file.ts';
import type { Settings } from '../../settings.ts';
import { explain, tell } from '../terminal.ts';
import { connectionLost } from './api.ts';
import { originOf } from './locate.ts';
import { ensureServer } from './start.ts';

export interface Bridge {
  /** Passes one line from the client to the server. Settles when it has been answered, and never rejects. */
  relay(line: string): Promise<void>;
  close(): void;
}

/** Carries messages between a stdio client and the local server's /mcp as they are, so it serves every protocol era. */
export function createBridge(settings: Settings, write: (message: object) => void): Bridge {
  const running = new Map<unknown, AbortController>();
  /** What the handshake of the 2025 protocols agreed on. Later ones name their version in every request. */
  let protocolVersion: string | undefined;
  let finding: Promise<ServerFile> | undefined;

  /** Asked anew for each message, as the server may have restarted with a new token. */
  function currentServer(): Promise<ServerFile> {
    finding ??= ensureServer(settings).finally(() => {
      finding = undefined;
    });
    return finding;
  }

  async function exchange(message: JSONRPCMessage, signal: AbortSignal): Promise<void> {
    const { port, token } = await currentServer();
    signal.throwIfAborted();
    const transport = new StreamableHTTPClientTransport(new URL('/mcp', originOf(port)), {
      requestInit: { headers: { authorization: `Bearer ${token}` } },
      protocolVersion,
    });
    const isHandshake = isJSONRPCRequest(message) && message.method === 'initialize';
    await transport.start();
    await new Promise<void>((resolve, reject) => {
      signal.addEventListener('abort', () => resolve());
      transport.onmessage = (reply) => {
        if (isHandshake && 'result' in reply) protocolVersion = String(reply.result.protocolVersion);
        write(reply);
        if (isJSONRPCResponse(reply)) resolve();
      };
      const sent = transport.send(message, { onRequestStreamEnd: () => reject(connectionLost()) });
      sent.then(() => isJSONRPCRequest(message) || resolve(), reject);
    }).finally(() => transport.close());
  }

  function fail(id: unknown, code: number, message: string): void {
    write({ jsonrpc: '2.0', id, error: { code, message } });
  }

  return {
    async relay(line) {
      let message: JSONRPCMessage;
      try {
        message = deserializeMessage(line);
      } catch (error) {
        const code = error instanceof SyntaxError ? ProtocolErrorCode.ParseError : ProtocolErrorCode.InvalidRequest;
        return fail(null, code, 'Each line must be one JSON-RPC message.');
      }
      // Over HTTP, a request is cancelled by closing its connection.
      if (isJSONRPCNotification(message) && message.method === 'notifications/cancelled') {
        return running.get(message.params?.requestId)?.abort();
      }
      const cancel = new AbortController();
      const key = isJSONRPCRequest(message) ? message.id : cancel;
      running.set(key, cancel);
      try {
        await exchange(message, cancel.signal);
      } catch (error) {
        if (cancel.signal.aborted) return;
        const reason = error instanceof WebhoundError ? explain(error) : `The call failed: ${messageOf(error)}`;
        if (isJSONRPCRequest(message)) fail(message.id, ProtocolErrorCode.InternalError, reason);
        else tell(reason);
      } finally {
        running.delete(key);
      }
    },
    close() {
      for (const cancel of running.values()) cancel.abort();
    },
  };
}
