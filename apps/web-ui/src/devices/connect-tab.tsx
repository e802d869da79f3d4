import { Loader, Text } from '@mantine/core';
import { PlugZap } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Device, EntityRef } from '../api/entities.js';
import { useApi } from '../api/queries.js';
import { LiveValues } from '../entities/live-values.js';
import { useReadings } from '../live/values.js';
import { CodeBlock, Empty, Loaded, Panel } from '../ui/index.js';
import { commandsFor, type ShellCommand } from './commands.js';

export function ConnectTab({ device, entity }: { device: Device; entity: EntityRef }): ReactNode {
  const credentials = useApi('/api/device/{deviceId}/credentials', { deviceId: entity.id });
  const endpoints = useApi('/api/system/connectivity');
  const sample = useApi('/api/deviceProfileInfo/{deviceProfileId}/sampleUpload', {
    deviceProfileId: device.deviceProfileId?.id ?? '',
  });
  const readings = useReadings(entity).data;
  return (
    <div className="split">
      <Panel title="Send a first value" description="Paste any one of these into a terminal.">
        <Loaded from={credentials}>
          {(given) => (
            <Loaded from={endpoints}>
              {(found) => (
                <Loaded from={sample}>
                  {(upload) => (
                    <Commands
                      commands={commandsFor({
                        credentials: given,
                        endpoints: found,
                        page: location,
                        upload,
                      })}
                    />
                  )}
                </Loaded>
              )}
            </Loaded>
          )}
        </Loaded>
      </Panel>
      {readings?.size ? (
        <LiveValues entity={entity} readings={readings} stacked />
      ) : (
        <Panel flush>
          <div className="empty" role="status" style={{ paddingBlock: 96 }}>
            <Loader type="dots" />
            <Text fw={600}>Waiting for the first value</Text>
            <Text size="sm" c="dimmed">
              It appears here as soon as it arrives.
            </Text>
          </div>
        </Panel>
      )}
    </div>
  );
}

function Commands({ commands }: { commands: ShellCommand[] }): ReactNode {
  if (commands.length === 0) {
    return (
      <Empty icon={PlugZap} title="No enabled protocol takes these credentials">
        A certificate needs MQTT over TLS, and a user name needs MQTT.
      </Empty>
    );
  }
  return commands.map(({ protocol, needs, text }) => (
    <div key={protocol}>
      <CodeBlock titled label={protocol}>
        {text}
      </CodeBlock>
      <Text size="xs" c="dimmed" mt={5}>
        Needs {needs}.
      </Text>
    </div>
  ));
}
