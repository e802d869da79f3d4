import { type Command, InvalidArgumentError } from 'commander';
import { commandWithLogin, type LoginOptions } from './login-options.js';

interface Options extends LoginOptions {
  readonly http?: URL;
  readonly mqtt?: URL;
  readonly coap?: URL;
}

function address(scheme: string, usualPort: string): (text: string) => URL {
  return (text) => {
    const url = URL.canParse(text) ? new URL(text) : undefined;
    if (url?.protocol !== `${scheme}:`)
      throw new InvalidArgumentError(`It must start with ${scheme}://.`);
    url.port ||= usualPort;
    return url;
  };
}

export function checkCommand(): Command {
  const command = commandWithLogin('check');
  return command
    .description('send a reading to a running server by each protocol named, and read it back')
    .option('--http <url>', 'its HTTP device API', address('http', '80'))
    .option('--mqtt <url>', 'its MQTT address', address('mqtt', '1883'))
    .option('--coap <url>', 'its CoAP address', address('coap', '5683'))
    .action(async ({ url, username, password, ...urls }: Options) => {
      if (Object.keys(urls).length === 0) command.error('Give --http, --mqtt or --coap.');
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
