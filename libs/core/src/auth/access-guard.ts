import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { Reflector } from '@nestjs/core';
import { AccessDeniedError } from '@thornbill/entities';
import { TooLargeError } from '@thornbill/model';
import type { FastifyRequest } from 'fastify';
import { unauthenticated } from '../rest/api-error.js';
import {
  ACCESS_RULE,
  type AccessRule,
  type AuthenticatedRequest,
  FOR_READERS,
} from '../rest/decorators.js';
import { Tokens } from './tokens.js';

const BEARER = 'Bearer ';
const MAX_PUBLIC_BODY_LENGTH = 16_384;

/** The first gate: who is calling, and whether the route is for them. Ownership is the second. */
@Injectable()
export class AccessGuard implements CanActivate {
  constructor(
    private readonly reflector: Reflector,
    private readonly tokens: Tokens,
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
    const header = request.headers['x-authorization'] ?? request.headers.authorization;
    if (typeof header !== 'string' || !header.startsWith(BEARER)) {
      throw unauthenticated('Authentication failed');
    }
    request.user = await this.tokens.userOf(header.slice(BEARER.length), 'access');
    if (!rule?.includes(request.user.authority)) throw new AccessDeniedError();
    const isForReaders =
      this.reflector.get<boolean | undefined>(FOR_READERS, context.getHandler()) ??
      (request.method === 'GET' || request.method === 'HEAD');
    if (request.user.readOnly && !isForReaders) throw new AccessDeniedError();
    return true;
  }
}
