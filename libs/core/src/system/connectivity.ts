import { Injectable } from '@nestjs/common';
import { AdminSettings, systemScope } from '@thornbill/entities';
import { DEVICE_LISTENERS, type DeviceListener, transportNameOf } from '@thornbill/model';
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
export const connectivitySchema = z.object(byListener(() => endpoint));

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
    return byListener((listener) => ({
      enabled:
        this.settings[
          listener === 'mqtts'
            ? 'MQTT_SSL_ENABLED'
            : (`${transportNameOf(listener)}_ENABLED` as const)
        ],
      host: '',
      // Devices reach HTTP wherever the browser has reached the console.
      port: listener === 'http' ? null : (this.addresses.bound.get(listener)?.port ?? null),
    }));
  }
}

function byListener<Value>(
  valueOf: (listener: DeviceListener) => Value,
): Record<DeviceListener, Value> {
  const entries = DEVICE_LISTENERS.map((listener) => [listener, valueOf(listener)]);
  return Object.fromEntries(entries) as Record<DeviceListener, Value>;
}
