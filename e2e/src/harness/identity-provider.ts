import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import Provider from 'oidc-provider';

export const CLIENT = { clientId: 'thornbill', clientSecret: 'a secret: with+signs' };

const LOGIN_FORM = `<!doctype html><link rel="icon" href="data:,"><form method="post">
  <label>Account <input name="account"></label><button>Continue</button></form>`;

/**
 * A real OpenID provider on loopback. Its login page asks only for the name of one of `accounts`,
 * which gives its claims. `rewrite` may change the JSON that it answers with.
 */
export async function identityProvider(redirectUri: string) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const issuerUri = `http://localhost:${server.address().port}`;
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const self = {
    issuerUri,
    accounts: {},
    rewrite: (_path, body) => body,
    /** As ThingsBoard stores a client. */
    endpoints: {
      authorizationUri: `${issuerUri}/auth`,
      accessTokenUri: `${issuerUri}/token`,
      userInfoUri: `${issuerUri}/me`,
      jwkSetUri: `${issuerUri}/jwks`,
    },
    close: () => new Promise((resolve) => server.close(resolve).closeAllConnections()),
  };
  const provider = new Provider(issuerUri, {
    clients: [
      {
        client_id: CLIENT.clientId,
        client_secret: CLIENT.clientSecret,
        redirect_uris: [redirectUri],
      },
    ],
    jwks: { keys: [privateKey.export({ format: 'jwk' })] },
    cookies: { keys: ['for tests'] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    claims: {
      email: ['email', 'email_verified'],
      profile: ['given_name', 'family_name', 'groups', 'company', 'realm_access'],
    },
    findAccount: (_, sub) => ({ accountId: sub, claims: () => ({ ...self.accounts[sub], sub }) }),
  });
  // A tenant's client may have an address of its own under the shared one.
  provider.Client.prototype.redirectUriAllowed = (uri) => uri.startsWith(redirectUri);
  provider.use(async (context, next) => {
    await next();
    if (context.response.is('json')) context.body = self.rewrite(context.path, context.body);
  });

  const handle = provider.callback();
  server.on('request', async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return handle(request, response);
    if (request.method === 'GET')
      return response.setHeader('content-type', 'text/html').end(LOGIN_FORM);
    const accountId = new URLSearchParams(await text(request)).get('account');
    const grant = new provider.Grant({ accountId, clientId: CLIENT.clientId });
    grant.addOIDCScope('openid email profile');
    const result = self.accounts[accountId]
      ? { login: { accountId }, consent: { grantId: await grant.save() } }
      : { error: 'access_denied', error_description: 'No such account' };
    return provider.interactionFinished(request, response, result);
  });
  return self;
}

/** Keeps cookies, and follows redirects only as far as it is told to. */
export class Visitor {
  cookies = new Map<string, string>();
  readonly visited: string[] = [];

  async request(url: string | URL, options = {}) {
    this.visited.push(String(url));
    const cookie = [...this.cookies].map((pair) => pair.join('=')).join('; ');
    const response = await fetch(url, { ...options, headers: { cookie }, redirect: 'manual' });
    for (const line of response.headers.getSetCookie())
      this.cookies.set(...(/^([^=]+)=([^;]*)/.exec(line).slice(1) as [string, string]));
    const isRedirect = response.status >= 300 && response.status < 400;
    const location = isRedirect ? response.headers.get('location') : null;
    return {
      status: response.status,
      text: await response.text(),
      next: location && new URL(location, url),
    };
  }

  /** Logs in at the provider, and gives the address to which that sends the browser back. */
  async authorize(start: string | URL, account: string) {
    for (const name of this.cookies.keys()) if (name.startsWith('_')) this.cookies.delete(name);
    let url = new URL(start);
    while (!url.pathname.startsWith('/login/')) {
      const isForm = url.pathname.startsWith('/interaction/');
      const reply = await this.request(
        url,
        isForm ? { method: 'POST', body: new URLSearchParams({ account }) } : {},
      );
      if (!reply.next) throw new Error(`${url} answered ${reply.status}: ${reply.text}`);
      url = reply.next;
    }
    return url;
  }

  /** Goes to the callback, and collects the outcome as the console does. */
  async finish(callback: URL) {
    if (callback.pathname.startsWith('/login/oauth2/')) await this.request(callback);
    const { status, text } = await this.request(new URL('/api/noauth/oauth2/login', callback), {
      method: 'POST',
    });
    return { status, ...JSON.parse(text) };
  }
}

export async function signOn(url: string, clientId: string, account: string) {
  const visitor = new Visitor();
  return visitor.finish(
    await visitor.authorize(`${url}/oauth2/authorization/${clientId}`, account),
  );
}
