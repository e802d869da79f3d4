#!/usr/bin/env -S node --max-semi-space-size=64
import { VERSION } from '@thornbill/runtime/version';
import { Command } from 'commander';
import { benchCommand } from './bench-command.js';
import { checkCommand } from './check-command.js';

// Each command loads only its own code, so that `start` is quick.
await new Command('thornbill')
  .description('A multi-tenant IoT platform. Settings are environment variables.')
  .version(VERSION, '--version', 'print the version')
  .addCommand(
    new Command('start')
      .description('run every role in one process, or those of TB_SERVICE_TYPE')
      .action(async () => (await import('./start.js')).start()),
  )
  .addCommand(
    new Command('migrate')
      .description("bring the database's tables up to date, and exit")
      .action(async () => (await import('./migrate.js')).migrate()),
  )
  .addCommand(
    new Command('reset-password')
      .description("give a user a new password, print it, and end the user's sessions")
      .argument('<email>')
      .action(async (email: string) => (await import('./reset-password.js')).resetPassword(email)),
  )
  .addCommand(
    new Command('rotate-key')
      .description('change the secret key, to THORNBILL_NEW_SECRET_KEY or a generated one')
      .option('--lost', 'without the old key: drop the stored secrets, and list them', false)
      .action(async ({ lost }: { lost: boolean }) =>
        (await import('./rotate-key.js')).rotateSecretKey(lost),
      ),
  )
  .addCommand(
    new Command('backup')
      .description('copy the embedded database and its secret key, also while Thornbill runs')
      .argument('<new-folder>')
      .action(async (folder: string) => (await import('./backup.js')).backup(folder)),
  )
  .addCommand(
    new Command('move-database')
      .description('copy the embedded database into the empty database of DATABASE_URL')
      .action(async () => (await import('./move-to-server.js')).moveToServer()),
  )
  .addCommand(checkCommand())
  .addCommand(benchCommand())
  .parseAsync();
