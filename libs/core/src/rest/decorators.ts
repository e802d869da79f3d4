import {
  applyDecorators,
  createParamDecorator,
  type ExecutionContext,
  HttpCode,
  Param,
  SetMetadata,
} from '@nestjs/common';
import { ApiBearerAuth, ApiExtension, ApiOkResponse } from '@nestjs/swagger';
import { type Authority, type Scope, type User, userScope } from '@thornbill/entities';
import type { z } from 'zod';
import { uuid } from './schemas.js';

export const ACCESS_RULE = 'thornbill:access';

export type AccessRule = readonly Authority[] | 'public';

export interface AuthenticatedRequest {
  user: User;
}

/** Who may call a route. One with neither this nor `Public` refuses everybody. */
export function Allow(...authorities: Authority[]): MethodDecorator {
  return applyDecorators(route(authorities), ApiBearerAuth());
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

function userOf(context: ExecutionContext): User {
  return context.switchToHttp().getRequest<AuthenticatedRequest>().user;
}

export const CurrentUser = createParamDecorator((_, context): User => userOf(context));

/** The caller's scope: the only one that a request ever acts under. */
export const Scoped = createParamDecorator((_, context): Scope => userScope(userOf(context)));

export function IdParam(name: string): ParameterDecorator {
  return Param(name, { schema: uuid });
}
