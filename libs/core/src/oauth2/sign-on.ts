import { Injectable } from '@nestjs/common';
import {
  AccountService,
  callbackPathOf,
  type ClientInfo,
  DomainService,
  ExternalAccounts,
  isRefusal,
  type OAuth2Client,
  OAuth2ClientService,
  SecretKey,
  SignOnError,
  systemScope,
} from '@thornbill/entities';
import { deriveId, isUuid, type Uuid } from '@thornbill/model';
import { type Log, Logger, Settings, throttledWarning } from '@thornbill/runtime';
import type { FastifyReply, FastifyRequest } from 'fastify';
import { randomNonce, randomPKCECodeVerifier, randomState } from 'openid-client';
import { type LoginAnswer, Logins } from '../auth/logins.js';
import { toApiError, unauthenticated } from '../rest/api-error.js';
import { publicUrlOf } from '../rest/public-url.js';
import { type Challenge, IdentityProviders } from './identity-providers.js';
import { SealedCookie } from './sealed-cookie.js';

/** The console's page that collects the outcome. */
const LANDING_PATH = '/login/signedOn';
const SIGN_ON = systemScope('single sign-on');
const MAX_REFUSAL_LENGTH = 500;

interface Flow extends Challenge {
  readonly clientId: Uuid;
}

type Outcome =
  | { readonly clientId: Uuid; readonly userId: Uuid; readonly sessionId: Uuid }
  | { readonly refusal: string };

/** A browser's way to a provider and back. No URL on it holds a token, nor text to be shown. */
@Injectable()
export class SignOn {
  private readonly flow: SealedCookie<Flow>;
  private readonly outcome: SealedCookie<Outcome>;
  private readonly warn: Log;

  constructor(
    private readonly clients: OAuth2ClientService,
    private readonly domains: DomainService,
    private readonly providers: IdentityProviders,
    private readonly externalAccounts: ExternalAccounts,
    private readonly accounts: AccountService,
    private readonly logins: Logins,
    private readonly settings: Settings,
    secretKey: SecretKey,
    logger: Logger,
  ) {
    this.flow = new SealedCookie(secretKey, 'thornbill-sign-on', 900);
    this.outcome = new SealedCookie(secretKey, 'thornbill-signed-on', 60);
    this.warn = throttledWarning(logger);
  }

  start(reply: FastifyReply, clientId: string): Promise<void> {
    return this.step(reply, async (origin) => {
      const client = await this.clientOf(clientId);
      const challenge = {
        redirectUri: origin + callbackPathOf(client),
        state: randomState(),
        nonce: randomNonce(),
        codeVerifier: randomPKCECodeVerifier(),
      };
      const url = await this.providers.authorizationUrl(client, challenge);
      this.flow.set(reply, origin, { ...challenge, clientId: client.id });
      return url;
    });
  }

  finish(reply: FastifyReply): Promise<void> {
    return this.step(reply, async (origin) => {
      const { pathname, searchParams: answer } = new URL(reply.request.url, origin);
      const flow = this.flow.read(reply, origin);
      if (flow?.state !== answer.get('state'))
        throw new SignOnError(
          `This sign-in is too old, or was not begun in this browser at ${origin}. Try again`,
        );
      // Only now, or a late answer in one tab would end the sign-in in another.
      this.flow.forget(reply, origin);
      const client = await this.clientOf(flow.clientId);
      if (pathname.replace(/\/$/, '') !== callbackPathOf(client).replace(/\/$/, ''))
        throw new SignOnError("The answer came to another provider's address");
      const claims = await this.providers.claimsOf(client, flow, answer);
      const { user } = await this.externalAccounts.signIn(client, claims);
      return { clientId: client.id, userId: user.id, sessionId: deriveId('sign-on', flow.state) };
    });
  }

  async collect(reply: FastifyReply, browser: ClientInfo): Promise<LoginAnswer> {
    const origin = await this.originOf(reply.request);
    const outcome = this.outcome.read(reply, origin);
    this.outcome.forget(reply, origin);
    if (outcome === undefined) throw unauthenticated('No sign-in is under way. Try again');
    if ('refusal' in outcome) throw unauthenticated(outcome.refusal);
    const account = await this.accounts.get(SIGN_ON, outcome.userId);
    return this.logins.byProvider(
      account,
      await this.clientOf(outcome.clientId),
      outcome.sessionId,
      browser,
    );
  }

  /** Sends the browser on, or else to the console with the outcome. */
  private async step(
    reply: FastifyReply,
    work: (origin: string) => Promise<URL | Outcome>,
  ): Promise<void> {
    const origin = await this.originOf(reply.request);
    const next = await work(origin).catch((err: unknown) => {
      this.warn(isRefusal(err) ? { cause: err.message } : { err }, 'A single sign-on failed');
      return { refusal: toApiError(err).message.slice(0, MAX_REFUSAL_LENGTH) };
    });
    if (!(next instanceof URL)) this.outcome.set(reply, origin, next);
    await reply
      .headers({ 'cache-control': 'no-store', 'referrer-policy': 'no-referrer' })
      .redirect(next instanceof URL ? next.href : LANDING_PATH, 302);
  }

  private async clientOf(id: string): Promise<OAuth2Client> {
    const client = isUuid(id) ? await this.clients.byId(id) : null;
    if (client === null || (await this.domains.isSwitchedOff(client)))
      throw new SignOnError('This provider has been removed or switched off');
    return client;
  }

  /** Each domain is an address of its own. Behind a proxy, only the public URL tells the scheme. */
  private async originOf(request: FastifyRequest): Promise<string> {
    const { protocol, origin } = new URL(publicUrlOf(this.settings, request));
    const domain = await this.domains.byHost(request.host);
    return domain ? `${protocol}//${domain.name}` : origin;
  }
}
