import { requireEmbeddedDatabase } from '@thornbill/database/embedded';
import {
  keySourceOf,
  resealOAuth2Clients,
  resealSecondFactors,
  resealSettings,
  rotateKey,
} from '@thornbill/entities';
import { resealNotifications } from '@thornbill/notifications';
import { resealNodes } from '@thornbill/rules';
import { openMigratedDatabase, runCommand } from './run-command.js';

export function rotateSecretKey(isLost: boolean): Promise<void> {
  return runCommand('rotate-key', async (context) => {
    const { settings } = context;
    const newSecret = settings.THORNBILL_NEW_SECRET_KEY;
    if (settings.DATABASE_URL === undefined) requireEmbeddedDatabase(settings.THORNBILL_DATA_DIR);
    const isChanged = await rotateKey(await openMigratedDatabase(context), settings, {
      stores: [
        resealSettings,
        resealNodes,
        resealNotifications,
        resealOAuth2Clients,
        resealSecondFactors,
      ],
      newSecret,
      isLost,
      onLost: (secrets) => secrets.forEach((secret) => console.log(`Enter again: ${secret}`)),
    });
    console.log(
      isChanged
        ? 'The secret key is changed, and everybody must log in again.'
        : 'The database has this key already. Nothing was changed.',
    );
    console.log(
      newSecret === undefined
        ? `The key is in ${keySourceOf(settings)}. Keep a copy of it.`
        : 'Start Thornbill with THORNBILL_SECRET_KEY set to the new key.',
    );
  });
}
