import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Made by the `openssl` command. Without an issuer, it signs itself. */
export function newCertificate(
  folder: string,
  commonName: string,
  { issuer = undefined, isAuthority = false, altName = 'IP:127.0.0.1' } = {},
) {
  const [certFile, keyFile] = ['pem', 'key'].map((suffix) =>
    join(folder, `${crypto.randomUUID()}.${suffix}`),
  );
  // prettier-ignore
  execFileSync('openssl', [
    'req', '-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes', '-days', '2',
    '-subj', `/CN=${commonName}`, '-out', certFile, '-keyout', keyFile,
    '-addext', `basicConstraints=critical,CA:${isAuthority ? 'TRUE' : 'FALSE'}`, '-addext', `subjectAltName=${altName}`,
    ...(issuer ? ['-CA', issuer.certFile, '-CAkey', issuer.keyFile] : []),
  ], { stdio: 'pipe' });
  const own = readFileSync(certFile, 'utf8');
  return {
    certFile,
    keyFile,
    own,
    cert: own + (issuer?.cert ?? ''),
    key: readFileSync(keyFile, 'utf8'),
  };
}
