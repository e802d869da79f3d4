import { Injectable } from '@nestjs/common';
import {
  credentialsIdOf,
  deviceByToken,
  passwordHashOf,
  provisionByChain,
  type TransportDevice,
} from '@thornbill/messages';
import { type Protocol, transportNameOf } from '@thornbill/model';
import { Settings } from '@thornbill/runtime';
import { X509Certificate } from 'node:crypto';
import type { Device } from './device.js';
import { Devices } from './devices.js';
import { FailedLoginThrottle } from './failed-login-throttle.js';
import { Refusal, toRefusal } from './refusals.js';
import { TransportApi } from './transport-api.js';

const MAX_TOKEN_LENGTH = 1024;

interface MqttLogin {
  readonly clientId: string;
  readonly username: string | undefined;
  readonly password: string | undefined;
}

/** An access token, the fields of a CONNECT, or the DER chain of a TLS client, its leaf first. */
export type Credentials =
  string | MqttLogin | { readonly certificates: readonly [Buffer, ...Buffer[]] };

@Injectable()
export class Authenticator {
  constructor(
    private readonly api: TransportApi,
    private readonly devices: Devices,
    private readonly throttle: FailedLoginThrottle,
    private readonly settings: Settings,
  ) {}

  /** For credentials that have just arrived. Never rejects. */
  async authenticate(
    protocol: Protocol,
    credentials: Credentials,
    address = '',
  ): Promise<Device | Refusal> {
    const found = await this.check(protocol, credentials, true);
    const isRefused = found instanceof Refusal;
    if (isRefused ? found.reason === 'unavailable' : found.lastAddress === address) return found;
    const refusal = await this.throttle.pass(address, isRefused);
    if (refusal === undefined && !isRefused) found.lastAddress = address;
    return refusal ?? found;
  }

  /** Never rejects. When tb-core cannot be asked, the reason is `unavailable`, not `badToken`. */
  async check(
    protocol: Protocol,
    credentials: Credentials,
    mayProvision = false,
  ): Promise<Device | Refusal> {
    let device: Device | undefined;
    try {
      const found = await this.find(credentials, mayProvision);
      device = found && (await this.devices.complete(found));
    } catch (error) {
      return toRefusal(error);
    }
    if (device === undefined) return refusalOf(credentials);
    const { transportType } = device.profile;
    return protocol === 'http' ||
      transportType === 'DEFAULT' ||
      transportType === transportNameOf(protocol)
      ? device
      : new Refusal('wrongTransport', `The device's profile is for ${transportType} only`);
  }

  private async find(
    credentials: Credentials,
    mayProvision: boolean,
  ): Promise<TransportDevice | undefined> {
    if (typeof credentials === 'string')
      return ofType(await this.byId(credentials), 'ACCESS_TOKEN');
    return 'certificates' in credentials
      ? this.byCertificate(credentials.certificates, mayProvision)
      : this.byLogin(credentials);
  }

  private async byLogin({
    clientId,
    username,
    password,
  }: MqttLogin): Promise<TransportDevice | undefined> {
    const ifPasswordFits = (device: TransportDevice | undefined): TransportDevice | undefined =>
      !device?.passwordHash || device.passwordHash === passwordHashOf(device.id, password ?? '')
        ? device
        : undefined;

    if (!username)
      return clientId === ''
        ? undefined
        : ofType(await this.byId(credentialsIdOf(clientId)), 'MQTT_CLIENT_ID');
    const named = await this.byId(username);
    // A pair comes first. Most logins are tokens, and are spared a look-up that nothing could cache.
    if (clientId !== '' && (named === null || named.isAlsoUserName)) {
      const paired = ofType(
        await this.byId(credentialsIdOf(`${clientId}|${username}`)),
        'MQTT_PAIR',
      );
      if (paired !== undefined) return ifPasswordFits(paired);
    }
    return ofType(named, 'ACCESS_TOKEN') ?? ifPasswordFits(ofType(named, 'MQTT_USER_NAME'));
  }

  private async byCertificate(
    certificates: readonly [Buffer, ...Buffer[]],
    mayProvision: boolean,
  ): Promise<TransportDevice | undefined> {
    const [leaf] = certificates;
    const { validFrom, validTo } = new X509Certificate(leaf);
    const isInDate = Date.parse(validFrom) <= Date.now() && Date.now() <= Date.parse(validTo);
    if (!isInDate && !this.settings.MQTT_SSL_SKIP_VALIDITY_CHECK_FOR_CLIENT_CERT)
      throw new Refusal('noCredentials', 'The certificate is out of date');
    const id = credentialsIdOf(leaf.toString('base64'));
    let found = await this.byId(id);
    if (found === null && mayProvision) {
      await this.api.call(provisionByChain, { certificates: [...certificates] });
      found = await this.byId(id);
    }
    return ofType(found, 'X509_CERTIFICATE');
  }

  private async byId(id: string): Promise<TransportDevice | null> {
    if (id === '' || id.length > MAX_TOKEN_LENGTH || id.includes('\0')) return null;
    return this.api.find(deviceByToken, id);
  }
}

function refusalOf(credentials: Credentials): Refusal {
  if (typeof credentials === 'string') return new Refusal('badToken', 'Unknown access token');
  if ('certificates' in credentials) return new Refusal('noCredentials', 'Unknown certificate');
  const { clientId, username, password } = credentials;
  if (username !== undefined || password !== undefined)
    return new Refusal('badToken', 'Unknown access token or credentials');
  const reason = clientId.trim() === '' ? 'noCredentials' : 'badClientId';
  return new Refusal(reason, 'Send the access token as the user name');
}

function ofType(device: TransportDevice | null, type: string): TransportDevice | undefined {
  return device?.credentialsType === type ? device : undefined;
}
