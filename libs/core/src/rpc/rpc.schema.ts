// These only document: a call and its reply pass as text, so that their numbers stay exact.
import { applyDecorators } from '@nestjs/common';
import { ApiBody, ApiOkResponse, type SchemaObject } from '@nestjs/swagger';
import { RPC_STATUSES } from '@thornbill/entities';
import { z } from 'zod';
import { anyEntityId } from '../rest/schemas.js';

const call = z.object({
  method: z.string(),
  params: z.unknown(),
  timeout: z.int().optional(),
  expirationTime: z.int().optional(),
  persistent: z.boolean().optional(),
  retries: z.int().optional(),
  requestUUID: z.string().optional(),
  additionalInfo: z.unknown().optional(),
});

export const rpcRecordSchema = z.object({
  id: anyEntityId,
  createdTime: z.number(),
  tenantId: anyEntityId,
  deviceId: anyEntityId,
  expirationTime: z.number(),
  status: z.enum(RPC_STATUSES),
  request: z.object({
    oneway: z.boolean(),
    body: z.object({ method: z.string(), params: z.string() }),
  }),
  response: z.unknown(),
  additionalInfo: z.unknown(),
});

export function TakesCall(): MethodDecorator {
  return applyDecorators(
    ApiBody({
      schema: z.toJSONSchema(call, { io: 'input', target: 'openapi-3.0' }) as SchemaObject,
    }),
    ApiOkResponse({ description: "The device's reply, or `{rpcId}` for a persistent call." }),
  );
}
