import {
  applyDecorators,
  createParamDecorator,
  type ExecutionContext,
  HttpCode,
  Param,
  SetMetadata,
} from '@nestjs/common';
import { ApiBearerAuth, ApiExtension, ApiOkResponse } from '@nestjs/swagger';
import {
  AUTHORITIES,
  type Authority,
  type Caller,
  type ClientInfo,
  type PendingLogin,
  type Scope,
  userScope,
} from '@thornbill/entities';
import type { FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { uuid } from './schemas.js';

export const ACCESS_RULE = 'thornbill:access';
export const FOR_READERS = 'thornbill:for-readers';
export const FOR_OPERATORS = 'thornbill:for-operators';

const MAX_CLIENT_TEXT_LENGTH = 255;

export type AccessRule = readonly (Authority | PendingLogin)[] | 'public';

export interface AuthenticatedRequest {
  user: Caller;
}

/** Who may call a route. One with neither this nor `Public` refuses everybody. */
export function Allow(...authorities: (Authority | PendingLogin)[]): MethodDecorator {
  return applyDecorators(route(authorities), ApiBearerAuth());
}

/** All three authorities. */
export const EVERYONE = AUTHORITIES;

export const ADMINISTRATORS = ['SYS_ADMIN', 'TENANT_ADMIN'] as const;

/** Those who belong to a tenant. */
export const MEMBERS = ['TENANT_ADMIN', 'CUSTOMER_USER'] as const;

/**
 * Whether read-only users and API keys may call a route. Without this, they may call exactly the
 * GETs. So a POST that only reads says `true`, and a GET that hands out a secret says `false`.
 */
export function ForReaders(allowed: boolean): MethodDecorator {
  return applyDecorators(SetMetadata(FOR_READERS, allowed), ApiExtension('x-for-readers', allowed));
}

/** A change that an operator may make, although it is read-only. */
export function ForOperators(): MethodDecorator {
  return applyDecorators(SetMetadata(FOR_OPERATORS, true), ApiExtension('x-for-operators', true));
}

export function Public(): MethodDecorator {
  return route('public');
}

function route(rule: AccessRule): MethodDecorator {
  return applyDecorators(
    SetMetadata(ACCESS_RULE, rule),
    ApiExtension('x-access', rule),
    HttpCode(200),
  );
}

/** Documents the response, and has the compiler hold the method to it. */
export function Returns<Schema extends z.ZodType>(
  schema: Schema,
): <Method extends (...parameters: never[]) => z.input<Schema> | Promise<z.input<Schema>>>(
  target: object,
  key: string,
  descriptor: TypedPropertyDescriptor<Method>,
) => void {
  return ApiOkResponse({ standardSchema: schema });
}

function userOf(context: ExecutionContext): Caller {
  return context.switchToHttp().getRequest<AuthenticatedRequest>().user;
}

export const CurrentUser = createParamDecorator((_, context): Caller => userOf(context));

/** The caller's scope: the only one that a request ever acts under. */
export const Scoped = createParamDecorator((_, context): Scope => userScope(userOf(context)));

export const Client = createParamDecorator((_, context): ClientInfo => {
  const { ip, headers } = context.switchToHttp().getRequest<FastifyRequest>();
  const userAgent = headers['user-agent']?.slice(0, MAX_CLIENT_TEXT_LENGTH) ?? null;
  return { clientAddress: ip.slice(0, MAX_CLIENT_TEXT_LENGTH), userAgent };
});

export function IdParam(name: string): ParameterDecorator {
  return Param(name, { schema: uuid });
}
