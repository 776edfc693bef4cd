import type { LanguageModelUsage } from 'ai';
import type { Choice } from './choice.ts';
import type { Send } from './connection.ts';
import type { ModelRequest } from './contract.ts';
import { garbledReply, type Mishap, outageOf, refusalOf } from './failures.ts';
import { PROVIDERS } from './providers.ts';

/** One request through the provider's package. It never throws for what the provider or the network did. */
export async function generate(
  choice: Choice,
  request: ModelRequest,
  { send, signal }: { send: Send; signal: AbortSignal },
): Promise<{ text: string; usage: LanguageModelUsage } | Mishap> {
  const { provider, name, address: baseURL, key: apiKey } = choice;
  let mishap: Mishap | undefined;
  let isSent = false;

  const fetchOnce: typeof fetch = async (url, init) => {
    // Google's package goes on with a long answer in more requests, for which nothing is reserved.
    if (isSent) throw new Error('A call makes one request');
    isSent = true;
    const headers = Object.fromEntries(new Headers(init?.headers));
    const answer = await send(String(url), { headers, body: String(init?.body), signal }).catch((error) => {
      mishap = outageOf(choice, error);
      throw error;
    });
    if (answer.status < 300) return new Response(answer.body, { headers: { 'content-type': 'application/json' } });
    mishap = refusalOf(choice, answer);
    throw new Error(mishap.reply.message);
  };

  const { generateText } = await import('ai');
  // It would print them on stdout, in among the log's lines.
  globalThis.AI_SDK_LOG_WARNINGS = false;
  const model = await PROVIDERS[provider].load(name, { baseURL, apiKey, fetch: fetchOnce });
  const providerOptions = { [provider]: PROVIDERS[provider].reasoning(name).options };
  try {
    const { text, usage } = await generateText({ ...request, model, providerOptions, maxRetries: 0 });
    return { text, usage };
  } catch (error) {
    if (!isSent) throw error;
    return mishap ?? garbledReply(choice);
  }
}
