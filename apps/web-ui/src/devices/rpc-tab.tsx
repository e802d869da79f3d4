import { Button, Group, Stack } from '@mantine/core';
import { Hourglass, Send, SquareTerminal } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { api } from '../api/client.js';
import {
  CodeField,
  Form,
  NumberField,
  Row,
  SwitchField,
  TextField,
  useBinding,
} from '../forms/index.js';
import { useUser } from '../shell/user.js';
import {
  Ago,
  CodeBlock,
  CREATED,
  deleteAction,
  Empty,
  formatNumber,
  HOUR_MS,
  humanize,
  indentJson,
  PagedList,
  Panel,
  Tag,
  Time,
} from '../ui/index.js';
import { type Call, callDevice, storedCalls } from './rpc.js';

const KEPT_EXCHANGES = 20;
const MAX_EXPIRY_HOURS = 365 * 24;
const STATUS_COLORS: Partial<Record<string, string>> = {
  SUCCESSFUL: 'green',
  FAILED: 'red',
  EXPIRED: 'red',
  TIMEOUT: 'orange',
  DELIVERED: 'blue',
  SENT: 'blue',
};

interface Exchange {
  call: Call;
  ts: number;
  tookMs: number;
  reply: string;
}

export function RpcTab({ deviceId }: { deviceId: string }): ReactNode {
  const { canOperate, canManage } = useUser();
  return (
    <>
      {canOperate && <RpcConsole deviceId={deviceId} />}
      <PagedList
        label="Persistent calls"
        searchable={false}
        filters={<h2 className="toolbar-title">Persistent calls</h2>}
        refetchInterval={3000}
        load={(link) => storedCalls({ ...link, deviceId })}
        empty={
          <Empty icon={Hourglass} title="No persistent calls">
            A persistent call is stored, and waits for a device that is offline.
          </Empty>
        }
        columns={[
          {
            title: 'Method',
            cell: ({ request }) => (
              <>
                <span className="row-lead">{request.body.method}</span>
                <span className="subline clamp">{request.body.params}</span>
              </>
            ),
          },
          {
            title: 'Status',
            cell: ({ status }) => <Tag color={STATUS_COLORS[status]}>{humanize(status)}</Tag>,
          },
          {
            title: 'Reply',
            minor: true,
            cell: ({ reply }) =>
              reply !== null && (
                <span className="mono clamp" title={reply}>
                  {reply}
                </span>
              ),
          },
          {
            title: 'Expires',
            minor: true,
            cell: ({ expirationTime }) => <Ago ts={expirationTime} />,
          },
          CREATED,
        ]}
        actions={({ id }) => [
          canManage &&
            deleteAction(
              'this call',
              () => api.delete('/api/rpc/persistent/{rpcId}', { rpcId: id.id }),
              'If it is still waiting, it is not sent.',
            ),
        ]}
      />
    </>
  );
}

function RpcConsole({ deviceId }: { deviceId: string }): ReactNode {
  const form = useBinding({
    method: '',
    params: '{}',
    twoWay: true,
    persistent: false,
    timeoutSeconds: 10,
    expiryHours: 24,
  });
  const [exchanges, setExchanges] = useState<Exchange[]>([]);
  const send = async (): Promise<void> => {
    const ts = Date.now();
    const { timeoutSeconds, expiryHours, ...typed } = form.value;
    const timeoutMs = typed.persistent ? Math.round(expiryHours * HOUR_MS) : timeoutSeconds * 1000;
    const call = { ...typed, timeoutMs };
    const reply = await callDevice(deviceId, call);
    setExchanges((earlier) =>
      [{ call, ts, tookMs: Date.now() - ts, reply }, ...earlier].slice(0, KEPT_EXCHANGES),
    );
  };
  return (
    <div className="split">
      <Panel title="Call the device">
        <Form
          submit={send}
          buttons={(isPending) => (
            <Button
              type="submit"
              w="fit-content"
              leftSection={<Send size={15} />}
              loading={isPending}
            >
              Send
            </Button>
          )}
        >
          <Row>
            <TextField label="Method" placeholder="getState" required of={form.at('method')} />
            {form.value.persistent ? (
              <NumberField
                key="expiry"
                label="Expires after, in hours"
                required
                min={0.01}
                max={MAX_EXPIRY_HOURS}
                of={form.at('expiryHours')}
              />
            ) : (
              <NumberField
                key="timeout"
                label="Timeout, in seconds"
                required
                integer
                min={5}
                of={form.at('timeoutSeconds')}
              />
            )}
          </Row>
          <CodeField label="Parameters" language="json" of={form.at('params')} />
          <Group>
            <SwitchField label="Wait for a reply" of={form.at('twoWay')} />
            <SwitchField label="Persistent" of={form.at('persistent')} />
          </Group>
        </Form>
      </Panel>
      <Panel title="Replies">
        <Stack role="log" mah={420} style={{ overflowY: 'auto' }}>
          {exchanges.length === 0 && <Empty icon={SquareTerminal} title="Nothing sent yet" />}
          {exchanges.map(({ call, ts, tookMs, reply }) => (
            <Stack key={ts} gap={4}>
              <Group gap="xs" justify="space-between">
                <span className="row-lead wrap">{call.method}</span>
                <span className="subline">
                  <Time ts={ts} /> · {formatNumber(tookMs)} ms
                </span>
              </Group>
              {reply && !call.persistent ? (
                <CodeBlock label="Reply">{indentJson(reply)}</CodeBlock>
              ) : (
                <span className="faint">
                  {call.persistent ? 'Stored. Its progress shows below.' : 'Delivered.'}
                </span>
              )}
            </Stack>
          ))}
        </Stack>
      </Panel>
    </div>
  );
}
