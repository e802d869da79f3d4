import { Command, Option } from 'commander';

export interface LoginOptions {
  readonly url: string;
  readonly username: string;
  readonly password: string;
}

/** A command that calls a running server as a tenant administrator. */
export function commandWithLogin(name: string): Command {
  return new Command(name)
    .requiredOption('--url <url>', 'its REST address, such as http://localhost:8080')
    .requiredOption('--username <email>', "a tenant administrator's login")
    .addOption(
      new Option('--password <password>', 'and its password')
        .env(`THORNBILL_${name.toUpperCase()}_PASSWORD`)
        .makeOptionMandatory(),
    );
}
