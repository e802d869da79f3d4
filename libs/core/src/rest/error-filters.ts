import { type ArgumentsHost, Catch, type ExceptionFilter, Injectable } from '@nestjs/common';
import { AccessDeniedError, NotFoundError } from '@thornbill/entities';
import { BadInputError } from '@thornbill/model';
import { type Log, Logger, throttledWarning } from '@thornbill/runtime';
import type { FastifyReply } from 'fastify';
import { toApiError } from './api-error.js';

@Catch()
@Injectable()
export class ErrorFilter implements ExceptionFilter {
  private readonly warn: Log;

  constructor(private readonly logger: Logger) {
    this.warn = throttledWarning(logger);
  }

  catch(err: unknown, host: ArgumentsHost): void {
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    const { status, message, errorCode, details } = toApiError(err);
    // The route, and not the URL, which may hold a token.
    const route = reply.request.routeOptions.url;
    if (status === 500) this.logger.error({ err, route }, 'A request failed');
    if (status === 503) this.warn({ err, route }, 'Requests fail for want of the database');
    if (status === 503 || status === 429) void reply.header('retry-after', status === 503 ? 1 : 60);
    void reply
      .code(status)
      .type('application/json')
      .send({ status, message, errorCode, timestamp: Date.now(), ...details });
  }
}

/** For the calls whose refusals ThingsBoard's clients expect as bare text. */
@Catch(BadInputError, AccessDeniedError, NotFoundError)
export class PlainTextErrorFilter implements ExceptionFilter {
  catch(error: unknown, host: ArgumentsHost): void {
    const { status, message } = toApiError(error);
    const reply = host.switchToHttp().getResponse<FastifyReply>();
    void reply.code(status).type('text/plain; charset=utf-8').send(message);
  }
}

/** The same, where only the refusals of access are bare text. */
@Catch(AccessDeniedError, NotFoundError)
export class PlainTextAccessFilter extends PlainTextErrorFilter {}
