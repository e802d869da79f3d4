import { Injectable } from '@nestjs/common';
import { BodyBudget, gateBody, mayHaveLargeBody, reserveBody } from '@thornbill/runtime';
import type { FastifyReply, FastifyRequest } from 'fastify';
import type { Readable } from 'node:stream';
import { AccessGuard } from '../auth/access-guard.js';
import { MAX_FILE_BYTES } from './read-file-part.js';

const MIB = 1024 * 1024;

/** Has the large bodies of REST calls wait, unread, until there is memory for them. */
@Injectable()
export class LargeBodies {
  /** Parsed, a body takes several times its size. */
  private readonly ofUsers = new BodyBudget(44 * MIB);
  /** Apart, so that calls which will be refused keep no user waiting. */
  private readonly ofStrangers = new BodyBudget(16 * MIB);
  private readonly ofFiles = new BodyBudget((MAX_FILE_BYTES * 4) / 3);

  constructor(private readonly guard: AccessGuard) {}

  /** The device API has a budget of its own. */
  concerns({ raw, routeOptions }: FastifyRequest): boolean {
    return mayHaveLargeBody(raw) && !routeOptions.url?.startsWith('/api/v1/');
  }

  async admit(request: FastifyRequest, reply: FastifyReply): Promise<Readable> {
    const user = await this.guard.userOf(request).catch(() => undefined);
    const claim = {
      request: request.raw,
      response: reply.raw,
      owner: user?.tenantId ?? '',
      limitBytes: request.routeOptions.bodyLimit,
      budget: user ? this.ofUsers : this.ofStrangers,
    };
    if (!/^\s*multipart\/form-data/i.test(request.headers['content-type'] ?? ''))
      return gateBody(claim);
    // A stranger's form is never read.
    if (user) await reserveBody({ ...claim, budget: this.ofFiles, limitBytes: MAX_FILE_BYTES });
    return request.raw;
  }
}
