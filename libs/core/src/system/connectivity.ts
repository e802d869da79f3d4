import { Injectable } from '@nestjs/common';
import { AdminSettings, systemScope } from '@thornbill/entities';
import { Addresses, Settings } from '@thornbill/runtime';
import { z } from 'zod';

const endpoint = z.object({
  enabled: z.boolean(),
  // Users paste it into a shell.
  host: z
    .string()
    .regex(/^[\w.:-]{0,253}$/, 'Expected a host name or an IP address')
    .describe('Empty for the host of the console.'),
  port: z
    .int()
    .min(1)
    .max(65_535)
    .nullable()
    .describe("Null for the console's port, or the protocol's usual one."),
});

/** The admin setting `connectivity`. */
export const connectivitySchema = z.object({
  http: endpoint,
  mqtt: endpoint,
  mqtts: endpoint,
  coap: endpoint,
});

type Endpoints = z.output<typeof connectivitySchema>;

/** Where devices reach this installation, which behind a load balancer only the operator knows. */
@Injectable()
export class Connectivity {
  constructor(
    private readonly adminSettings: AdminSettings,
    private readonly settings: Settings,
    private readonly addresses: Addresses,
  ) {}

  async read(): Promise<Endpoints> {
    const stored = await this.adminSettings.reveal(systemScope('connectivity'), 'connectivity');
    if (stored !== null) return connectivitySchema.parse(stored);
    const { settings } = this;
    const own = (listener: 'mqtt' | 'mqtts' | 'coap', enabled: boolean): Endpoints['mqtt'] => ({
      enabled,
      host: '',
      port: this.addresses.bound.get(listener)?.port ?? null,
    });
    return {
      http: { enabled: settings.HTTP_ENABLED, host: '', port: null },
      mqtt: own('mqtt', settings.MQTT_ENABLED),
      mqtts: own('mqtts', settings.MQTT_SSL_ENABLED),
      coap: own('coap', settings.COAP_ENABLED),
    };
  }
}
