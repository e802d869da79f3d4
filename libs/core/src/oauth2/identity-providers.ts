import { Injectable } from '@nestjs/common';
import {
  type ClientConfiguration,
  type Document,
  isDocument,
  type OAuth2Client,
  OAuth2ClientService,
  SignOnError,
} from '@thornbill/entities';
import { BadFieldsError, toError } from '@thornbill/model';
import { basicAuthorization, causeOf, HttpClient, OutboundGuard } from '@thornbill/outbound';
import { Lifecycle, Settings } from '@thornbill/runtime';
import { createDecoder } from 'fast-jwt';
import { LRUCache } from 'lru-cache';
import * as openid from 'openid-client';
import { z } from 'zod';
import { guardedFetch } from './guarded-fetch.js';

const TIMEOUT_SECONDS = 10;
const DISCOVERY_TTL_MS = 600_000;
const OTHER_ISSUER = 'OAUTH_JSON_ATTRIBUTE_COMPARISON_FAILED';
const MAX_CLIENTS = 200;
const MAX_REASON_LENGTH = 300;
const AUTHENTICATIONS = {
  BASIC: clientSecretBasic,
  POST: openid.ClientSecretPost,
  NONE: openid.None,
};

const githubAddresses = z.array(
  z.object({ email: z.string(), primary: z.boolean(), verified: z.boolean() }),
);

/** What ties a provider's answer to the browser that asked for it. */
export interface Challenge {
  readonly redirectUri: string;
  readonly state: string;
  readonly nonce: string;
  readonly codeVerifier: string;
}

type Registration = Pick<OAuth2Client, 'tenantId' | 'configuration'>;

/** Speaks OpenID Connect and plain OAuth 2.0 to the providers of our clients. */
@Injectable()
export class IdentityProviders {
  private readonly tenantsFetch: openid.CustomFetch;
  private readonly discovered = new LRUCache<string, openid.Configuration, OAuth2Client>({
    max: MAX_CLIENTS,
    ttl: DISCOVERY_TTL_MS,
    ignoreFetchAbort: true,
    fetchMethod: (_key, _stale, { context }) =>
      this.discover(context, this.clients.secretOf(context)),
  });

  constructor(
    private readonly clients: OAuth2ClientService,
    settings: Settings,
    lifecycle: Lifecycle,
  ) {
    const http = new HttpClient(new OutboundGuard(settings), { timeoutMs: TIMEOUT_SECONDS * 1000 });
    this.tenantsFetch = guardedFetch(http);
    lifecycle.add('services', { stop: () => http.close() });
  }

  /** Whether it promises to name itself in each answer, as in RFC 9207. Throws for a bad issuer. */
  async namesItself(client: Registration): Promise<boolean> {
    if (client.configuration.issuerUri === null) return false;
    const provider = await this.discover(client, undefined).catch((error: unknown) => {
      const message = `The issuer gave no settings: ${reasonOf(error)}`;
      throw new BadFieldsError([{ path: ['issuerUri'], message }], message);
    });
    return provider.serverMetadata().authorization_response_iss_parameter_supported === true;
  }

  authorizationUrl(client: OAuth2Client, challenge: Challenge): Promise<URL> {
    return explained(async () =>
      openid.buildAuthorizationUrl(await this.providerOf(client), {
        redirect_uri: challenge.redirectUri,
        scope: scopesOf(client.configuration).join(' '),
        state: challenge.state,
        ...(usesIdToken(client.configuration) && { nonce: challenge.nonce }),
        code_challenge: await openid.calculatePKCECodeChallenge(challenge.codeVerifier),
        code_challenge_method: 'S256',
      }),
    );
  }

  /** Checks the provider's answer, redeems its code, and gives what it says of the user. */
  claimsOf(client: OAuth2Client, challenge: Challenge, answer: URLSearchParams): Promise<Document> {
    const callback = new URL(`${challenge.redirectUri}?${answer.toString()}`);
    return explained(() =>
      client.configuration.issuerUri === null
        ? this.claimsByEndpoints(client, challenge, callback)
        : this.claimsByIssuer(client, challenge, callback),
    );
  }

  private async claimsByIssuer(
    client: OAuth2Client,
    { state, nonce, codeVerifier }: Challenge,
    callback: URL,
  ): Promise<Document> {
    const provider = await this.providerOf(client);
    // The provider may have withdrawn its promise since it was given the shared address.
    if (client.tenantId !== null && !client.hasOwnCallback && !callback.searchParams.has('iss'))
      throw new Error('its answer names no issuer');
    const tokens = await openid.authorizationCodeGrant(provider, callback, {
      expectedState: state,
      expectedNonce: nonce,
      pkceCodeVerifier: codeVerifier,
    });
    const claims = tokens.claims() as openid.IDToken;
    if (provider.serverMetadata().userinfo_endpoint === undefined) return claims;
    return merged(claims, await openid.fetchUserInfo(provider, tokens.access_token, claims.sub));
  }

  /** As ThingsBoard's clients are stored: with a provider's endpoints, and without its issuer. */
  private async claimsByEndpoints(
    client: OAuth2Client,
    { state, nonce, codeVerifier }: Challenge,
    callback: URL,
  ): Promise<Document> {
    const { authorizationUri, accessTokenUri, userInfoUri, mapperConfig } = client.configuration;
    const named = callback.searchParams.get('iss') ?? undefined;
    const origins = [authorizationUri, accessTokenUri].map((uri) => URL.parse(uri ?? '')?.origin);
    if (named !== undefined && !origins.includes(URL.parse(named)?.origin ?? ''))
      throw new Error('its answer names another issuer');

    // The library checks an ID token only against a known issuer, so that is set aside until it is read.
    const provider = this.ofEndpoints(client, named);
    let idToken: unknown;
    provider[openid.customFetch] = async (url, options) => {
      const response = await this.fetchOf(client)(url, options);
      if (!response.ok) return response;
      const body: unknown = await response.json().catch(() => undefined);
      if (!isDocument(body)) throw new Error('its token endpoint gave no JSON object');
      const { id_token: given, ...others } = body;
      idToken = given;
      // GitHub refuses with the status 200.
      return Response.json(others, { status: others.error ? 400 : 200 });
    };
    const checks = { expectedState: state, pkceCodeVerifier: codeVerifier };
    const { access_token: token } = await openid.authorizationCodeGrant(provider, callback, checks);
    const claims = usesIdToken(client.configuration)
      ? await this.verified(client, idToken, named, nonce)
      : undefined;
    if (userInfoUri === null) return claims ?? {};

    const read = async (url: string): Promise<unknown> => {
      const response = await openid.fetchProtectedResource(
        this.ofEndpoints(client),
        token,
        new URL(url),
        'GET',
      );
      if (!response.ok) throw new Error(`it answered ${response.status} when asked for the user`);
      return response.json();
    };
    const user = await read(userInfoUri);
    if (!isDocument(user) || (claims && user.sub !== claims.sub))
      throw new Error('it described another user');
    if (mapperConfig.type !== 'GITHUB') return merged(claims ?? {}, user);
    const address = githubAddresses
      .parse(await read(`${userInfoUri}/emails`))
      .find(({ primary }) => primary);
    return { ...user, email: address?.email, email_verified: address?.verified };
  }

  private verified(
    client: OAuth2Client,
    idToken: unknown,
    issuer: string | undefined,
    nonce: string,
  ): Promise<Document> {
    if (typeof idToken !== 'string') throw new Error('it gave no ID token');
    const { iss } = createDecoder()(idToken) as { iss?: string };
    const provider = this.ofEndpoints(client, issuer ?? iss);
    openid.useIdTokenResponseType(provider);
    const carrier = new URL(
      `https://localhost/#${new URLSearchParams({ id_token: idToken }).toString()}`,
    );
    return openid.implicitAuthentication(provider, carrier, nonce);
  }

  private async providerOf(client: OAuth2Client): Promise<openid.Configuration> {
    if (client.configuration.issuerUri === null) return this.ofEndpoints(client);
    return this.discovered.forceFetch(`${client.id} ${client.version}`, { context: client });
  }

  private async discover(
    client: Registration,
    secret: string | undefined,
  ): Promise<openid.Configuration> {
    const { issuerUri, clientId, clientAuthenticationMethod } = client.configuration;
    // From a document's own address, the library would take any issuer that it names.
    const issuer = new URL((issuerUri ?? '').replace(/\/\.well-known\/.*/, ''));
    if (issuer.href.includes('/.well-known/'))
      throw new Error('that is not the address of an issuer');
    const authenticate: openid.ClientAuth = (server, ...others) => {
      const takesBasic =
        server.token_endpoint_auth_methods_supported?.includes('client_secret_basic') ?? true;
      return AUTHENTICATIONS[clientAuthenticationMethod ?? (takesBasic ? 'BASIC' : 'POST')](secret)(
        server,
        ...others,
      );
    };
    const ask = (href: string): Promise<openid.Configuration> =>
      openid.discovery(new URL(href), clientId, undefined, authenticate, {
        [openid.customFetch]: this.fetchOf(client),
        timeout: TIMEOUT_SECONDS,
        execute: [openid.enableNonRepudiationChecks, ...allowancesFor([href])],
      });
    // Some issuers' names end with a slash, and people cannot tell which.
    const bare = issuer.href.replace(/\/$/, '');
    return ask(bare).catch((error: unknown) => {
      if (error instanceof openid.ClientError && error.code === OTHER_ISSUER)
        return ask(`${bare}/`);
      throw error;
    });
  }

  private ofEndpoints(client: OAuth2Client, issuer?: string): openid.Configuration {
    const {
      clientId,
      clientAuthenticationMethod,
      authorizationUri,
      accessTokenUri,
      jwkSetUri,
      userInfoUri,
    } = client.configuration;
    const endpoints = {
      issuer: issuer ?? authorizationUri ?? '',
      authorization_endpoint: authorizationUri ?? undefined,
      token_endpoint: accessTokenUri ?? undefined,
      jwks_uri: jwkSetUri ?? undefined,
      id_token_signing_alg_values_supported: [
        'RS256',
        'RS384',
        'RS512',
        'PS256',
        'ES256',
        'ES384',
        'EdDSA',
      ],
    };
    const authenticate = AUTHENTICATIONS[clientAuthenticationMethod ?? 'BASIC'](
      this.clients.secretOf(client),
    );
    const provider = new openid.Configuration(endpoints, clientId, undefined, authenticate);
    provider[openid.customFetch] = this.fetchOf(client);
    provider.timeout = TIMEOUT_SECONDS;
    for (const allow of allowancesFor([authorizationUri, accessTokenUri, jwkSetUri, userInfoUri]))
      allow(provider);
    return provider;
  }

  /** The system's administrator may name any address, as for its mail server. */
  private fetchOf({ tenantId }: Registration): openid.CustomFetch {
    return tenantId === null ? (url, options) => fetch(url, options) : this.tenantsFetch;
  }
}

/** The library's own also escapes `-`, `.` and `_`, which a provider that does not decode would refuse. */
function clientSecretBasic(secret = ''): openid.ClientAuth {
  return (_server, { client_id: id }, _body, headers) =>
    headers.set(
      'authorization',
      basicAuthorization(encodeURIComponent(id), encodeURIComponent(secret)),
    );
}

function usesIdToken({ issuerUri, jwkSetUri, scope }: ClientConfiguration): boolean {
  return issuerUri !== null || (jwkSetUri !== null && scope.includes('openid'));
}

function scopesOf({ issuerUri, scope }: ClientConfiguration): string[] {
  return issuerUri === null ? scope : [...new Set(['openid', ...scope])];
}

/** Plain HTTP, only where an administrator has written it. */
function allowancesFor(
  uris: readonly (string | null)[],
): ((provider: openid.Configuration) => void)[] {
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- Marked so only to stand out.
  return uris.some((uri) => uri?.startsWith('http:')) ? [openid.allowInsecureRequests] : [];
}

/** A verdict on one address must not pass for one on another. */
function merged(signed: Document, asked: Document): Document {
  const { email_verified: _, xms_edov: __, ...unvouched } = signed;
  const isSameAddress = asked.email === undefined || asked.email === signed.email;
  return { ...(isSameAddress ? signed : unvouched), ...asked };
}

async function explained<Result>(call: () => Promise<Result>): Promise<Result> {
  try {
    return await call();
  } catch (error) {
    throw new SignOnError(`The sign-in at the provider failed: ${reasonOf(error)}`);
  }
}

/** The library's own message is general, and what it wraps says what happened. */
function reasonOf(thrown: unknown): string {
  if (
    thrown instanceof openid.ResponseBodyError ||
    thrown instanceof openid.AuthorizationResponseError
  )
    return [thrown.error, thrown.error_description]
      .filter(Boolean)
      .join(', ')
      .slice(0, MAX_REASON_LENGTH);
  if (thrown instanceof openid.WWWAuthenticateChallengeError)
    return `it refused with ${thrown.status}, ${thrown.cause[0]?.parameters.error ?? 'perhaps for a wrong secret'}`.slice(
      0,
      MAX_REASON_LENGTH,
    );
  const { cause } = toError(thrown);
  if (cause instanceof Response) return `it answered ${cause.status} with what was not expected`;
  return cause instanceof Error
    ? reasonOf(cause)
    : causeOf(thrown).message.slice(0, MAX_REASON_LENGTH);
}
