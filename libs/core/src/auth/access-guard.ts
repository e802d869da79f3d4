import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { AccessDeniedError, type Caller, isApiKey } from '@thornbill/entities';
import { TooLargeError } from '@thornbill/model';
import type { FastifyRequest } from 'fastify';
import { unauthenticated } from '../rest/api-error.js';
import {
  ACCESS_RULE,
  type AccessRule,
  type AuthenticatedRequest,
  FOR_OPERATORS,
  FOR_READERS,
} from '../rest/decorators.js';
import { RequestLimits } from '../rest/request-limits.js';
import { Tokens } from './tokens.js';

const MAX_PUBLIC_BODY_LENGTH = 16_384;

/** The first gate: who is calling, and whether the route is for them. Ownership is the second. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly tokens: Tokens,
    private readonly limits: RequestLimits,
  ) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const rule = this.reflector.get<AccessRule | undefined>(ACCESS_RULE, context.getHandler());
    const request = context.switchToHttp().getRequest<FastifyRequest & AuthenticatedRequest>();
    if (rule === 'public') {
      if (typeof request.body === 'string' && request.body.length > MAX_PUBLIC_BODY_LENGTH) {
        throw new TooLargeError(`The body exceeds ${MAX_PUBLIC_BODY_LENGTH} characters`);
      }
      return true;
    }
    const user = (request.user = await this.userOf(request));
    await this.limits.admit(user);
    if (!rule?.includes(user.session?.pending ?? user.authority)) throw new AccessDeniedError();
    const declared = (key: string): boolean | undefined =>
      this.reflector.get(key, context.getHandler());
    const isForReaders = declared(FOR_READERS) ?? ['GET', 'HEAD'].includes(request.method);
    if (user.readOnly && !isForReaders && !(user.mayOperate && declared(FOR_OPERATORS)))
      throw new AccessDeniedError();
    return true;
  }

  async userOf({ headers }: FastifyRequest): Promise<Caller> {
    const header = String(headers['x-authorization'] ?? headers.authorization);
    const [, scheme, credential = ''] = /^(Bearer|ApiKey) (.*)/.exec(header) ?? [];
    if (scheme === undefined) throw unauthenticated('Authentication failed');
    if (scheme === 'ApiKey' || isApiKey(credential))
      return (await this.tokens.userOfKey(credential)).user;
    return this.tokens.userOf(credential, 'access');
  }
}
