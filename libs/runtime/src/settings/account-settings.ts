import { optionalText } from './fields.js';

export const accountSettings = {
  THORNBILL_SYSADMIN_PASSWORD: optionalText(
    'First password of sysadmin@thornbill.local. Generated and printed once if unset.',
  ),
  THORNBILL_TENANT_PASSWORD: optionalText('The same for tenant@thornbill.local.'),
};
