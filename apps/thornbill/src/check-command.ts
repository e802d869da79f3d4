import { type Protocol, PROTOCOL_DETAILS, PROTOCOLS } from '@thornbill/model';
import { type Command, InvalidArgumentError } from 'commander';
import { commandWithLogin, type LoginOptions } from './login-options.js';

type Options = LoginOptions & Readonly<Partial<Record<Protocol, URL>>>;

function address(scheme: Protocol): (text: string) => URL {
  return (text) => {
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (url?.protocol !== `${scheme}:`)
      throw new InvalidArgumentError(`It must start with ${scheme}://.`);
    url.port ||= String(PROTOCOL_DETAILS[scheme].usualPort);
    return url;
  };
}

export function checkCommand(): Command {
  const command = commandWithLogin('check');
  for (const protocol of PROTOCOLS) {
    const description = `where its devices connect by ${PROTOCOL_DETAILS[protocol].label}`;
    command.option(`--${protocol} <url>`, description, address(protocol));
  }
  return command
    .description('send a reading to a running server by each protocol named, and read it back')
    .action(async ({ url, username, password, ...urls }: Options) => {
      if (Object.keys(urls).length === 0)
        command.error(
          `Give at least one of ${PROTOCOLS.map((protocol) => `--${protocol}`).join(', ')}.`,
        );
      const { RestClient, roundTrip } = await import('@thornbill/bench');
      try {
        await roundTrip(await RestClient.login(url, username, password), urls, (protocol, ms) =>
          console.log(`${protocol}: stored and read back in ${Math.round(ms)} ms`),
        );
      } catch (error) {
        command.error(error instanceof Error ? error.message : String(error));
      }
    });
}
