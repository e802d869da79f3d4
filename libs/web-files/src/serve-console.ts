import type { FastifyInstance } from 'fastify';

const POLICY = [
  "default-src 'self'",
  // Tenants' functions run in an interpreter that is WebAssembly.
  "script-src 'self' 'wasm-unsafe-eval'",
  // The component library and the script editor write their styles into the page.
  "style-src 'self' 'unsafe-inline'",
  // For map tiles. The console narrows this to their host, before it draws any page.
  "img-src 'self' data: blob: http: https:",
  "object-src 'none'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'self'",
].join('; ');

const HEADERS = {
  'content-security-policy': POLICY,
  'x-content-type-options': 'nosniff',
  // The address of a page may hold an activation token.
  'referrer-policy': 'no-referrer',
  vary: 'accept-encoding',
};

/** What belongs to an API, and whatever looks like a file, is never answered with the page. */
const NOT_A_PAGE = /^(api|v3|swagger-ui|health|metrics)(\/|$)|\.\w+$/;

/** The files under `static/` have a hash in their names. Every other path is a link into the one page. */
export async function serveConsole(
  fastify: FastifyInstance,
  { root }: { root: string },
): Promise<void> {
  // Imported late, because Jest cannot load it, and tests import the libraries above this one.
  await fastify.register(import('@fastify/static'), { root, serve: false, preCompressed: true });
  fastify.get<{ Params: { '*': string } }>('/*', (request, reply) => {
    const path = request.params['*'];
    if (/^static\/\w[\w.-]*$/.test(path)) {
      return reply.headers(HEADERS).sendFile(path, { immutable: true, maxAge: '1y' });
    }
    if (!NOT_A_PAGE.test(path)) {
      return reply
        .headers({ ...HEADERS, 'cache-control': 'no-cache' })
        .sendFile('index.html', { cacheControl: false });
    }
    reply.callNotFound();
    return reply;
  });
}
