import { fakeBrowser, registerClient } from './oauth.ts';

export const PASSWORD = 'a long café password';

export const choosePassword = (browser, url, password = PASSWORD) => browser.submit(url, { password, again: password });

/** Invites a user, who chooses a password and makes a key in their browser. */
export async function addUser(product, email, credits = 20) {
  const { data } = await product.route('POST', '/users', { email, credits });
  const browser = fakeBrowser();
  await choosePassword(browser, data.url);
  const { html } = await browser.submit(`${product.url}/account/keys`, { name: `Key of ${email}` });
  return { email, browser, key: html.match(/wh_[\w-]{43}/)[0] };
}

/** Connects an editor, from a browser that is signed in. */
export async function connectEditor(product, browser, client_name = 'Test Editor') {
  const client = await registerClient(product.url, { client_name });
  const consent = await browser.visit(client.authorizeUrl());
  const { redirect } = await browser.submit(consent.url, { decision: 'allow' });
  return { client, tokens: await client.exchange(redirect) };
}
