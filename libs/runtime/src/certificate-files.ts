import { toError } from '@thornbill/model';
import { readFileSync } from 'node:fs';
import { createSecureContext, type SecureContext, type SecureContextOptions } from 'node:tls';
import { Signal } from './async/signal.js';
import type { Jobs } from './jobs.js';
import type { Settings } from './settings/settings.js';
import { StartupError } from './startup-error.js';

/** A listener's certificate and key, kept as their files are. A pair that does not load is not used. */
export class CertificateFiles {
  readonly changed = new Signal<SecureContextOptions>();
  options: SecureContextOptions;
  context: SecureContext;

  constructor(
    private readonly prefix: 'SSL' | 'MQTT_SSL',
    private readonly settings: Settings,
    jobs: Jobs,
  ) {
    try {
      this.options = this.read();
      this.context = createSecureContext(this.options);
    } catch (error) {
      throw new StartupError(
        `Cannot use ${prefix}_PEM_CERT and ${prefix}_PEM_KEY: ${toError(error).message}`,
      );
    }
    jobs.add({
      name: `${prefix} certificate reload`,
      periodMs: settings.TB_TRANSPORT_SSL_CERTIFICATE_RELOAD_CHECK_INTERVAL_SECONDS * 1000,
      scope: 'process',
      run: () => this.reload(),
    });
  }

  private reload(): void {
    const options = this.read();
    if (options.cert === this.options.cert && options.key === this.options.key) return;
    this.context = createSecureContext(options);
    this.options = options;
    this.changed.emit(options);
  }

  private read(): SecureContextOptions {
    const { prefix, settings } = this;
    const certificateFile = settings[`${prefix}_PEM_CERT`];
    return {
      cert: readFileSync(certificateFile, 'utf8'),
      key: readFileSync(settings[`${prefix}_PEM_KEY`] ?? certificateFile, 'utf8'),
      passphrase: settings[`${prefix}_PEM_KEY_PASSWORD`],
      // Without it, OpenSSL fails a client with a certificate that tries to resume its session.
      sessionIdContext: 'thornbill',
    };
  }
}
