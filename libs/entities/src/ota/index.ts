import { Feature } from '../common/feature.js';
import { otaPackageKind } from './ota-package.js';
import { OtaPackageService } from './ota-package.service.js';

export * from './checksums.js';
export * from './ota-package.js';
export * from './ota-package.service.js';

export const otaFeature = new Feature({
  kinds: [otaPackageKind],
  tables: [
    { table: 'ota_piece', deletion: 'cascade' },
    { table: 'ota_update', deletion: 'cascade', onTransfer: 'keep' },
  ],
  services: [OtaPackageService],
});
