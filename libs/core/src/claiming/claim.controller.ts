import { Body, Controller, Delete, Param, Post, Res } from '@nestjs/common';
import { Claims, type Scope } from '@thornbill/entities';
import { parseJson, toObject, JsonNumber } from '@thornbill/model';
import type { FastifyReply } from 'fastify';
import { z } from 'zod';
import { deviceJson } from '../devices/device.schema.js';
import { Allow, MEMBERS, Scoped } from '../rest/decorators.js';

const DeviceName = (): ParameterDecorator => Param('deviceName', { schema: z.string() });

@Controller('api/customer/device/:deviceName/claim')
export class ClaimController {
  constructor(private readonly claims: Claims) {}

  /** The body, `{secretKey}`, may be left out. */
  @Post()
  @Allow('CUSTOMER_USER')
  async claim(
    @Scoped() scope: Scope,
    @DeviceName() name: string,
    @Body() body: string | undefined,
    @Res() reply: FastifyReply,
  ): Promise<void> {
    const key = toObject(parseJson(body || '{}'), 'The body').get('secretKey');
    const secretKey = key instanceof JsonNumber ? key.literal : typeof key === 'string' ? key : '';
    const outcome = await this.claims.claim(scope, name, secretKey);
    if (typeof outcome === 'string')
      void reply.code(400).type('application/json').send(`"${outcome}"`);
    else void reply.send({ device: deviceJson(outcome), response: 'SUCCESS' });
  }

  @Delete()
  @Allow(...MEMBERS)
  release(@Scoped() scope: Scope, @DeviceName() name: string): Promise<void> {
    return this.claims.release(scope, name);
  }
}
