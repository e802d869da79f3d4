import { Refusal } from '@thornbill/transport-common';
import { type CoapRequest, GET, POST } from './coap-request.js';

export type Action =
  | 'telemetry'
  | 'attributes'
  | 'claim'
  | 'call'
  | 'reply'
  | 'readAttributes'
  | 'observeRpc'
  | 'FIRMWARE'
  | 'SOFTWARE';

export type Route =
  { readonly action: 'provision' } | { readonly action: Action; readonly token: string };

export class WrongMethod extends Refusal {
  constructor() {
    super('malformed', 'Only GET and POST are allowed, and on a package only GET');
  }
}

export class BadOption extends Refusal {
  /** RFC 7252 §5.7.2. */
  readonly code: string;

  constructor(option: string) {
    super('malformed', `The critical option ${option} is not supported`);
    this.code = option.startsWith('Proxy-') ? '5.05' : '4.02';
  }
}

const ACTIONS = new Map<string, Action>([
  [`${POST} telemetry`, 'telemetry'],
  [`${POST} attributes`, 'attributes'],
  [`${POST} claim`, 'claim'],
  [`${POST} rpc`, 'call'],
  [`${GET} attributes`, 'readAttributes'],
  [`${GET} rpc`, 'observeRpc'],
]);

/** No message repeats the path, which holds the token. */
export function routeOf({ code, path, unsupportedOption }: CoapRequest): Route | Refusal {
  if (unsupportedOption !== undefined) return new BadOption(unsupportedOption);
  const [root, second, token, name] = path;
  if (root === 'fw' || root === 'sw') {
    if (code !== GET) return new WrongMethod();
    return { action: root === 'fw' ? 'FIRMWARE' : 'SOFTWARE', token: second ?? '' };
  }
  if (root !== 'api' || second !== 'v1')
    return new Refusal('unknownEndpoint', 'The path must start with /api/v1');
  if (code !== GET && code !== POST) return new WrongMethod();
  if (token?.toLowerCase() === 'provision' && name === undefined && code === POST)
    return { action: 'provision' };
  if (token === undefined || name === undefined)
    return new Refusal('noCredentials', 'The path must be /api/v1/{accessToken}/{feature}');
  const action = ACTIONS.get(`${code} ${name.toLowerCase()}`);
  if (action === 'call' && path.length === 5) return { action: 'reply', token };
  return action && path.length === 4
    ? { action, token }
    : new Refusal(
        'malformed',
        'Expected a POST to telemetry or attributes, or a request for rpc or claim',
      );
}
