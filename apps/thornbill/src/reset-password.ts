import { recoverAccount } from '@thornbill/entities';
import { openMigratedDatabase, runCommand } from './run-command.js';

export function resetPassword(email: string): Promise<void> {
  return runCommand('reset-password', async (context) => {
    const database = await openMigratedDatabase(context);
    console.log(`The new password of ${email}: ${await recoverAccount(database, email)}`);
  });
}
