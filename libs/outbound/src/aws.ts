import { z } from 'zod';
import type { HttpRequest } from './http-client.js';

export const awsAccount = z.object({
  accessKeyId: z.string().min(1).describe('The AWS access key.'),
  secretAccessKey: z
    .string()
    .min(1)
    .meta({ format: 'password' })
    .describe('The secret of that key.'),
  region: z
    .string()
    .regex(/^[a-z\d-]+$/)
    .describe('The AWS region, such as `us-east-1`.'),
});

/** A POST to the root of `endpoint`, with Signature Version 4. */
export async function awsRequest(
  { region, accessKeyId, secretAccessKey }: z.output<typeof awsAccount>,
  service: string,
  endpoint: URL,
  { headers, body }: Pick<HttpRequest, 'headers' | 'body'>,
): Promise<HttpRequest> {
  const { default: aws4 } = await import('aws4');
  const signed = aws4.sign(
    { service, region, host: endpoint.host, method: 'POST', path: '/', headers, body },
    { accessKeyId, secretAccessKey },
  );
  const texts = Object.entries(signed.headers ?? {}).map(
    ([name, value]) => [name, String(value)] as const,
  );
  return { url: new URL('/', endpoint), method: 'POST', headers: Object.fromEntries(texts), body };
}
