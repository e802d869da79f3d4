import { Database } from '@thornbill/database';
import { Settings } from '@thornbill/runtime';
import { Feature } from '../common/feature.js';
import { Installation } from './installation.js';
import { loadSecretKey, SecretKey } from './secret-key.js';

export * from './installation.js';
export { secretKeyFile } from './key-file.js';
export * from './key-rotation.js';
export { SecretBox } from './secret-box.js';
export { keySourceOf, SecretKey } from './secret-key.js';

export const installationFeature = new Feature({
  tables: [{ table: 'installation', deletion: 'manual', onTransfer: 'keep' }],
  services: [
    Installation,
    { provide: SecretKey, useFactory: loadSecretKey, inject: [Settings, Database] },
  ],
});
