import { Module } from '@nestjs/common';
import { NestHost } from '@thornbill/runtime';
import type { FastifyInstance } from 'fastify';
import { join } from 'node:path';
import { serveConsole } from './serve-console.js';

/** Every app's bundle lies in a folder beside web-ui's, in a checkout and in the package alike. */
const CONSOLE_FOLDER = join(import.meta.dirname, '../web-ui/public');

/** Serves the built web console at `/`. */
@Module({})
export class WebFilesModule {
  constructor(host: NestHost) {
    host.extend(async (app) => {
      const fastify = app.getHttpAdapter().getInstance() as unknown as FastifyInstance;
      await fastify.register(serveConsole, { root: CONSOLE_FOLDER });
    });
  }
}
