import type { NestFastifyApplication } from '@nestjs/platform-fastify';
import { DocumentBuilder, type OpenAPIObject, SwaggerModule } from '@nestjs/swagger';
import { z } from 'zod';

/** The document is built by the first request for it, which keeps it out of the start. */
export function serveOpenApi(app: NestFastifyApplication): void {
  SwaggerModule.setup('swagger-ui', app, () => buildDocument(app), {
    jsonDocumentUrl: 'v3/api-docs',
    raw: ['json'],
    customSiteTitle: 'Thornbill REST API',
    swaggerOptions: { validatorUrl: null },
  });
}

/** What travels is a schema's input in both directions: its output is our own types. */
export function openApiSchemaOf(schema: z.ZodType): z.core.JSONSchema.BaseSchema {
  return z.toJSONSchema(schema, { io: 'input', target: 'openapi-3.0' });
}

function buildDocument(app: NestFastifyApplication): OpenAPIObject {
  const head = new DocumentBuilder()
    .setTitle('Thornbill REST API')
    .setDescription('Log in with POST /api/auth/login. `x-access` says who may call an operation.')
    .addBearerAuth()
    .build();
  return SwaggerModule.createDocument(app, head, {
    standardSchemaConverter: (schema) => ({ schema: openApiSchemaOf(schema as z.ZodType) }),
  });
}
