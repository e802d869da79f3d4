import { Injectable } from '@nestjs/common';
import type { NestFastifyApplication } from '@nestjs/platform-fastify';

type Extension = (app: NestFastifyApplication) => unknown;

/** Lets a module add what only the application object can: plugins, documents, microservices. */
@Injectable()
export class NestHost {
  private readonly extensions: Extension[] = [];

  /** Call it from a constructor. The extension runs before any route is served. */
  extend(extension: Extension): void {
    this.extensions.push(extension);
  }

  async applyTo(app: NestFastifyApplication): Promise<void> {
    for (const extension of this.extensions) await extension(app);
  }
}
