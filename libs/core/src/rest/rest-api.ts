import { Injectable } from '@nestjs/common';
import { NestHost } from '@thornbill/runtime';
import { AccessGuard } from '../auth/access-guard.js';
import { ErrorFilter } from './error-filters.js';
import { InputPipe } from './input-pipe.js';
import { serveOpenApi } from './open-api.js';

/** What every route passes through. Set on the HTTP application, so that no queue handler does. */
@Injectable()
export class RestApi {
  constructor(host: NestHost, guard: AccessGuard, filter: ErrorFilter) {
    host.extend((app) => {
      const fastify = app.getHttpAdapter().getInstance();
      const decoder = new TextDecoder();
      // Whatever the content type: `curl -d` calls its JSON a form.
      fastify.removeAllContentTypeParsers();
      fastify.addContentTypeParser<Buffer>('*', { parseAs: 'buffer' }, (_request, body, done) =>
        done(null, decoder.decode(body)),
      );
      // A form is left unread for its route, which reads it once the caller is known.
      fastify.addContentTypeParser('multipart/form-data', (_request, _stream, done) => done(null));
      app.useGlobalGuards(guard).useGlobalPipes(new InputPipe()).useGlobalFilters(filter);
      serveOpenApi(app);
    });
  }
}
