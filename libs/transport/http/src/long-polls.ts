import { Injectable } from '@nestjs/common';
import {
  JSON_FORMAT,
  type DeviceSession,
  type SessionOwner,
  toRefusal,
  TransportService,
} from '@thornbill/transport-common';
import type { FastifyReply } from 'fastify';
import { refuse, sendJson } from './replies.js';

/** Requests that wait for one push. Each has a session, which ends with the request, however that ends. */
@Injectable()
export class LongPolls {
  private readonly timeOuts = new Set<() => void>();

  constructor(private readonly service: TransportService) {}

  wait(
    token: string,
    reply: FastifyReply,
    waitMs: number,
    begin: (session: DeviceSession) => unknown,
  ): void {
    const { service } = this;
    let session: DeviceSession | undefined;
    const end = (answer?: () => unknown): boolean => {
      if (!this.timeOuts.delete(timeOut)) return false;
      clearTimeout(timer);
      if (session !== undefined) service.sessions.close(session);
      answer?.();
      return true;
    };
    const timeOut = (): void => void end(() => reply.code(408).send());
    const timer = setTimeout(timeOut, waitMs);
    this.timeOuts.add(timeOut);
    reply.raw.once('close', () => end());

    const owner: SessionOwner = {
      close: (refusal) => void end(() => refuse(service, reply, refusal)),
      proceed: () => undefined,
      push: (downlink) => {
        if (downlink.kind === 'rpcAnswer' && downlink.isTimeout) timeOut();
        return end(() => sendJson(reply, JSON_FORMAT.write(downlink))) ? 'written' : 'dropped';
      },
    };
    service.sessions.open(
      service.sessions.accessBy('http', token, reply.request.ip, false),
      owner,
      (opened) => {
        session = opened;
        if (!this.timeOuts.has(timeOut)) service.sessions.close(opened);
        else
          Promise.resolve(begin(opened)).catch((error: unknown) => owner.close(toRefusal(error)));
      },
    );
  }

  /** As if each had timed out, after which every client polls again. */
  endAll(): void {
    for (const timeOut of this.timeOuts) timeOut();
  }
}
