import { clientTlsContext, type Settings } from '@thornbill/runtime';
import { isIP } from 'node:net';
import { checkServerIdentity, type ConnectionOptions } from 'node:tls';

const TLS_FILES = {
  authorities: 'TB_REDIS_SSL_PEM_CERT',
  certificate: 'TB_REDIS_SSL_PEM_KEY',
  key: 'TB_REDIS_SSL_PEM_KEY_PASSWORD',
} as const;

interface Server {
  readonly host: string;
}

/**
 * The TLS options for each server. Clusters and sentinels often announce bare addresses, under a
 * certificate for the name in our settings, so that name counts for every server that they announce.
 */
export function redisTls(
  settings: Settings,
  configured: readonly Server[],
): ((server: Server) => ConnectionOptions) | undefined {
  if (!settings.TB_REDIS_SSL_ENABLED) return undefined;
  const secureContext = clientTlsContext(settings, TLS_FILES);
  const names = configured.map(({ host }) => host).filter((host) => !isIP(host));
  return ({ host }) => ({
    secureContext,
    servername: isIP(host) ? names[0] : host,
    checkServerIdentity: (_, certificate) =>
      names.some((name) => checkServerIdentity(name, certificate) === undefined)
        ? undefined
        : checkServerIdentity(host, certificate),
  });
}
