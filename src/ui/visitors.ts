import type { Context } from 'hono';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { Caller } from '../accounts/accounts.ts';
import { cookieName } from '../accounts/cookies.ts';
import type { BrowserSession, SignIn } from '../accounts/sign-in.ts';

/** The cookie that says who is at a browser. */
export interface Visitors {
  identify(context: Context): Promise<Caller | undefined>;
  remember(context: Context, session: BrowserSession): void;
  forget(context: Context): Promise<void>;
}

export function createVisitors(signIn: SignIn, publicUrl: string): Visitors {
  const name = cookieName(publicUrl, 'session');
  // Lax, because a hosted client sends the browser to the consent page from its own site.
  const options = { httpOnly: true, sameSite: 'Lax', secure: publicUrl.startsWith('https:') } as const;

  return {
    async identify(context) {
      const token = getCookie(context, name);
      return token ? signIn.holderOf(token) : undefined;
    },
    remember: (context, { token, expiresAt }) => setCookie(context, name, token, { ...options, expires: expiresAt }),
    async forget(context) {
      const token = deleteCookie(context, name, options);
      if (token) await signIn.signOut(token);
    },
  };
}
