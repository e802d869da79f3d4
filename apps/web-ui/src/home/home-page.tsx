import { Anchor, Button, Text, Title } from '@mantine/core';
import { useQuery } from '@tanstack/react-query';
import { Activity, Bell, Cpu, LayoutDashboard, MailWarning } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { AlarmDrawer } from '../alarms/alarm-drawer.js';
import { OpenAlarms } from '../alarms/open-alarms.js';
import { api } from '../api/client.js';
import { idOrNull } from '../api/entities.js';
import { useApi } from '../api/queries.js';
import { Chart } from '../charts/chart.js';
import { DeviceDialog } from '../devices/device-dialog.js';
import { useAlarmCount } from '../live/values.js';
import { useUser } from '../shell/user.js';
import {
  AddButton,
  DataTable,
  Empty,
  Figure,
  formatNumber,
  Loaded,
  MINUTE_MS,
  openDialog,
  Page,
  Panel,
} from '../ui/index.js';
import { paletteColor } from '../ui/colors.js';
import { Shortcuts } from '../dashboards/stars.js';
import './home.css';

const POLLED = { refetchInterval: 10_000 };
const ONE = { page: 0, pageSize: 1 };

export function Overview(): ReactNode {
  const user = useUser();
  const customerId = idOrNull(user.customerId);
  const count = async (active?: string): Promise<number> => {
    const page = customerId
      ? api.page('/api/customer/{customerId}/deviceInfos', { ...ONE, active, customerId })
      : api.page('/api/tenant/deviceInfos', { ...ONE, active });
    return (await page).totalElements;
  };
  const devices = useQuery({
    queryKey: ['device counts'],
    queryFn: () => Promise.all([count(), count('true')]),
    ...POLLED,
  });
  const alarms = useAlarmCount({ statusList: ['ACTIVE'] });
  const critical = useAlarmCount({ statusList: ['ACTIVE'], severityList: ['CRITICAL'] });
  return (
    <Page title="Home">
      <Shortcuts />
      <Loaded from={devices}>
        {([all, active]) => (
          <>
            {user.canManage && active === 0 && all <= 1 && <FirstSteps />}
            <div className="figures">
              <Figure
                icon={Cpu}
                label="Devices active"
                value={active}
                note={`of ${formatNumber(all)}`}
                href="/devices"
              />
              {user.isTenantAdmin && <MessageRate />}
              <Figure
                icon={Bell}
                label="Open alarms"
                value={alarms}
                note={critical ? `${formatNumber(critical)} critical` : 'none critical'}
                isAlarming={Boolean(critical)}
                href="/alarms"
              />
              {user.isTenantAdmin && <DeadLetters />}
            </div>
            <div className="split" hidden={user.isTenantAdmin && all === 0}>
              {customerId ? <CustomerDashboards customerId={customerId} /> : all > 0 && <Traffic />}
              <Panel
                flush
                title="Open alarms"
                actions={
                  <Anchor component={Link} href="/alarms" size="sm">
                    All alarms
                  </Anchor>
                }
              >
                <OpenAlarms count={6} />
              </Panel>
            </div>
          </>
        )}
      </Loaded>
      <AlarmDrawer />
    </Page>
  );
}

function MessageRate(): ReactNode {
  const { data, error } = useApi('/api/usage/traffic', {}, POLLED);
  const rate =
    data &&
    Number(
      data.messagesPerSecond.toFixed(
        data.messagesPerSecond < 1 ? 2 : data.messagesPerSecond < 100 ? 1 : 0,
      ),
    );
  return (
    <Figure
      icon={Activity}
      label="Messages a second"
      value={rate}
      note={error?.message ?? 'recent average'}
    />
  );
}

function DeadLetters(): ReactNode {
  const { data, error } = useApi('/api/deadLetters', ONE, POLLED);
  const count = data?.totalElements;
  return (
    <Figure
      icon={MailWarning}
      label="Dead letters"
      value={count}
      note={error?.message ?? (count ? 'waiting for a replay' : 'nothing has failed')}
      isAlarming={Boolean(count)}
      href="/dead-letters"
    />
  );
}

function Traffic(): ReactNode {
  return (
    <Panel title="Messages a minute">
      <Loaded from={useApi('/api/usage/traffic', {}, POLLED)}>
        {({ minutes }) => (
          <Chart
            kind="bar"
            height={290}
            legend={false}
            series={[
              {
                key: 'Messages',
                color: paletteColor(0),
                points: minutes.map(({ ts, messages }) => [ts, messages]),
              },
            ]}
            span={{
              from: (minutes[0]?.ts ?? 0) - MINUTE_MS,
              to: (minutes.at(-1)?.ts ?? 0) + MINUTE_MS,
            }}
          />
        )}
      </Loaded>
    </Panel>
  );
}

function CustomerDashboards({ customerId }: { customerId: string }): ReactNode {
  return (
    <Panel
      flush
      title="Dashboards"
      actions={
        <Anchor component={Link} href="/dashboards" size="sm">
          All dashboards
        </Anchor>
      }
    >
      <Loaded
        from={useApi('/api/customer/{customerId}/dashboards', {
          customerId,
          page: 0,
          pageSize: 8,
          sortProperty: 'title',
        })}
      >
        {({ data }) =>
          data.length === 0 ? (
            <Empty icon={LayoutDashboard} title="No dashboards yet" />
          ) : (
            <DataTable
              label="Dashboards"
              rows={data}
              keyOf={({ id }) => id.id}
              href={({ id }) => `/dashboards/${id.id}`}
              columns={[{ title: 'Title', cell: ({ title }) => title }]}
            />
          )
        }
      </Loaded>
    </Panel>
  );
}

const STEPS = [
  ['Add a device', 'A name is all that it needs.'],
  ['Paste a command', 'One line for MQTT, HTTP or CoAP, with its token filled in.'],
  ['Watch it live', 'The first value is charted the moment that it arrives.'],
];

/** For a tenant with no device, or only one that is silent, as the sample device of a new installation is. */
function FirstSteps(): ReactNode {
  const existing = useApi('/api/tenant/deviceInfos', ONE).data?.data[0];
  return (
    <section className="panel first-steps">
      <div>
        <Title order={2} fz="xl">
          Connect your first device
        </Title>
        <Text c="dimmed" size="sm">
          It takes about a minute, and a terminal will do for a device.
        </Text>
      </div>
      <ol>
        {STEPS.map(([title, text]) => (
          <li key={title}>
            <strong>{title}</strong>
            {text}
          </li>
        ))}
      </ol>
      <div className="save-bar">
        <AddButton onClick={() => openDialog(<DeviceDialog />)}>Add device</AddButton>
        {existing && (
          <Button component={Link} href={`/devices/${existing.id.id}/connect`} variant="default">
            Connect {existing.name}
          </Button>
        )}
      </div>
    </section>
  );
}
