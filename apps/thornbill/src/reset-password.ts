import { recoverAccount } from '@thornbill/entities';
import { withDatabase } from './with-database.js';

export function resetPassword(email: string): Promise<void> {
  return withDatabase('reset-password', async (database) => {
    console.log(`The new password of ${email}: ${await recoverAccount(database, email)}`);
  });
}
