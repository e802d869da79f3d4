// Writes the console's types from a running server's OpenAPI document, so that `tsc` fails when the two disagree.
import { mkdirSync, writeFileSync } from 'node:fs';
import openapiTS, { astToString } from 'openapi-typescript';
import { Deployment } from './deployment.js';

const FOLDER = 'apps/web-ui/src/api/generated';

const deployment = await Deployment.create('embedded');
try {
  await deployment.start();
  const document = new URL('/v3/api-docs', deployment.endpoints.restUrl);
  const types = await openapiTS(document, { defaultNonNullable: false, silent: true });
  mkdirSync(FOLDER, { recursive: true });
  writeFileSync(`${FOLDER}/schema.d.ts`, astToString(types));
} finally {
  await deployment.destroy();
}
