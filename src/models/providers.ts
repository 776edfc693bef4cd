import type { JSONValue, LanguageModel } from 'ai';

export const PROVIDER_NAMES = ['deepseek', 'openai', 'anthropic', 'google', 'compatible'] as const;
export type ProviderName = (typeof PROVIDER_NAMES)[number];

interface Access {
  baseURL: string;
  apiKey: string | undefined;
  fetch: typeof fetch;
}

/** The least reasoning that a model accepts. Every provider counts reasoning within the limit on output. */
interface Reasoning {
  options: Record<string, JSONValue>;
  /** Tokens added to that limit, so that reasoning does not crowd out the answer. */
  allowance: number;
}

interface Provider {
  address?: string;
  /** What a key alone gives: the model for bulk reading, and the one for the other roles. */
  defaults?: { extract: string; other: string };
  headers(key: string): Record<string, string>;
  reasoning(model: string): Reasoning;
  /** Its package is loaded here, so that a server with no model never pays for it. */
  load(model: string, access: Access): Promise<LanguageModel>;
}

const ALLOWANCE = 2048;
const bearer = (key: string) => ({ authorization: `Bearer ${key}` });
const without = (options: Reasoning['options'] = {}): Reasoning => ({ options, allowance: 0 });
const little = (options: Reasoning['options'] = {}): Reasoning => ({ options, allowance: ALLOWANCE });

export const PROVIDERS: Record<ProviderName, Provider> = {
  deepseek: {
    address: 'https://api.deepseek.com',
    defaults: { extract: 'deepseek-v4-pro', other: 'deepseek-v4-pro' },
    headers: bearer,
    reasoning: (model) => (model.includes('reasoner') ? little() : without({ thinking: { type: 'disabled' } })),
    load: async (model, access) => (await import('@ai-sdk/deepseek')).createDeepSeek(access)(model),
  },
  openai: {
    address: 'https://api.openai.com/v1',
    defaults: { extract: 'gpt-5.4-mini', other: 'gpt-5.4' },
    headers: bearer,
    reasoning(model) {
      if (/^gpt-5\.\d(?!.*(pro|codex|chat))/.test(model)) return without({ reasoningEffort: 'none' });
      return /^(o\d|gpt-[5-9])(?!.*chat)/.test(model) ? little({ reasoningEffort: 'low' }) : without();
    },
    load: async (model, access) => (await import('@ai-sdk/openai')).createOpenAI(access).chat(model),
  },
  anthropic: {
    address: 'https://api.anthropic.com/v1',
    defaults: { extract: 'claude-haiku-4-5', other: 'claude-sonnet-4-6' },
    headers: (key) => ({ 'x-api-key': key, 'anthropic-version': '2023-06-01' }),
    reasoning: (model) => (/^claude-[a-z]+-[5-9]/.test(model) ? little({ effort: 'low' }) : without()),
    load: async (model, access) => (await import('@ai-sdk/anthropic')).createAnthropic(access)(model),
  },
  google: {
    address: 'https://generativelanguage.googleapis.com/v1beta',
    defaults: { extract: 'gemini-3.5-flash', other: 'gemini-3.5-flash' },
    headers: (key) => ({ 'x-goog-api-key': key }),
    reasoning(model) {
      if (model.startsWith('gemini-2.5-flash')) return without({ thinkingConfig: { thinkingBudget: 0 } });
      if (model.startsWith('gemini-2.5')) return little({ thinkingConfig: { thinkingBudget: 128 } });
      return /^gemini-[3-9]/.test(model) ? little({ thinkingConfig: { thinkingLevel: 'low' } }) : without();
    },
    load: async (model, access) => (await import('@ai-sdk/google')).createGoogleGenerativeAI(access)(model),
  },
  compatible: {
    headers: bearer,
    // Servers share no way to turn reasoning off.
    reasoning: () => little(),
    load: async (model, access) =>
      (await import('@ai-sdk/openai-compatible')).createOpenAICompatible({ name: 'compatible', ...access })(model),
  },
};
