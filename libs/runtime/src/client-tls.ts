import { toError } from '@thornbill/model';
import { readFileSync } from 'node:fs';
import { createSecureContext, type SecureContext } from 'node:tls';
import type { Settings } from './settings/settings.js';
import { StartupError } from './startup-error.js';

type TextSetting = {
  [Name in keyof Settings]-?: Settings[Name] extends string | undefined ? Name : never;
}[keyof Settings];

/** The settings that name one server's PEM files. */
export interface TlsSettingNames {
  readonly authorities: TextSetting;
  readonly certificate: TextSetting;
  /** Unless it is set, the key is in the certificate's file. */
  readonly key?: TextSetting;
  readonly passphrase?: TextSetting;
}

/** Whom this process trusts as a server, and the certificate that it shows there. */
export function clientTlsContext(settings: Settings, names: TlsSettingNames): SecureContext {
  const ca = readPem(settings, names.authorities);
  const cert = readPem(settings, names.certificate);
  const key = (names.key && readPem(settings, names.key)) ?? cert;
  const passphrase = names.passphrase && settings[names.passphrase];
  try {
    return createSecureContext({ ca, cert, key, passphrase });
  } catch (error) {
    const used = [names.certificate, names.key, names.passphrase].filter(Boolean).join(' with ');
    throw new StartupError(`Cannot use ${used}: ${toError(error).message}`);
  }
}

function readPem(settings: Settings, name: TextSetting): string | undefined {
  const path = settings[name];
  if (path === undefined) return undefined;
  try {
    const pem = readFileSync(path, 'utf8');
    if (!pem.includes('-----BEGIN ')) throw new Error('it must be PEM, not JKS or PKCS #12');
    return pem;
  } catch (error) {
    throw new StartupError(`Cannot read ${name}: ${toError(error).message}`);
  }
}
