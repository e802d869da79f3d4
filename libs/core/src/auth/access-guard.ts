import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { AccessDeniedError, type User } from '@thornbill/entities';
import { TooLargeError } from '@thornbill/model';
import type { FastifyRequest } from 'fastify';
import { unauthenticated } from '../rest/api-error.js';
import {
  ACCESS_RULE,
  type AccessRule,
  type AuthenticatedRequest,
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
    request.user = await this.userOf(request);
    await this.limits.admit(request.user);
    if (!rule?.includes(request.user.authority)) throw new AccessDeniedError();
    const declared = this.reflector.get<boolean | undefined>(FOR_READERS, context.getHandler());
    const isForReaders = declared ?? (request.method === 'GET' || request.method === 'HEAD');
    if (request.user.readOnly && !isForReaders) throw new AccessDeniedError();
    return true;
  }

  async userOf(request: FastifyRequest): Promise<User> {
    const token = credentialOf(request, 'Bearer');
    if (token !== undefined) return this.tokens.userOf(token, 'access');
    const key = credentialOf(request, 'ApiKey');
    if (key !== undefined) return this.tokens.userOfKey(key);
    throw unauthenticated('Authentication failed');
  }
}

export function credentialOf(
  { headers }: FastifyRequest,
  scheme: 'Bearer' | 'ApiKey',
): string | undefined {
  const header = headers['x-authorization'] ?? headers.authorization;
  const isOfScheme = typeof header === 'string' && header.startsWith(`${scheme} `);
  return isOfScheme ? header.slice(scheme.length + 1) : undefined;
}
