import { Button, Divider, Drawer, Group, Select, Stack, Text, Title } from '@mantine/core';
import { lazy, type ReactNode, Suspense, useLayoutEffect } from 'react';
import { api } from '../api/client.js';
import type { Alarm } from '../api/entities.js';
import { perform, useApi } from '../api/queries.js';
import { Form, LongTextField, searchProps, useBinding } from '../forms/index.js';
import { useUser } from '../shell/user.js';
import { focusTrail, returnFocus } from '../ui/focus-return.js';
import { Ago, CodeBlock, Facts, Loaded, personName, Time, useUrlState } from '../ui/index.js';
import { ALARM_COLUMNS, alarmActions, SeverityTag, statusOf } from './alarms.js';

const WhoWasTold = lazy(() => import('../notifications/log/who-was-told.js'));

const REFRESH_MS = 5000;

/** Shows the alarm that the address names in `alarm`. */
export function AlarmDrawer(): ReactNode {
  const [params, change] = useUrlState();
  const alarmId = params.get('alarm');
  const alarm = useApi(
    '/api/alarm/info/{alarmId}',
    { alarmId: alarmId ?? '' },
    { enabled: alarmId !== null, refetchInterval: REFRESH_MS },
  );
  // A cleared alarm's row may be gone when the drawer closes.
  useLayoutEffect(() => {
    if (alarmId === null) return;
    const trail = focusTrail();
    return () => returnFocus(trail);
  }, [alarmId]);
  return (
    <Drawer
      position="right"
      size={480}
      padding="lg"
      title={alarm.data?.type ?? 'Alarm'}
      opened={alarmId !== null}
      onClose={() => change({ alarm: null })}
      closeButtonProps={{ 'aria-label': 'Close' }}
    >
      {alarmId !== null && (
        <Loaded from={alarm}>
          {(loaded) => <AlarmDetails key={loaded.id.id} alarm={loaded} />}
        </Loaded>
      )}
    </Drawer>
  );
}

function AlarmDetails({ alarm }: { alarm: Alarm }): ReactNode {
  const { canOperate, isTenantAdmin } = useUser();
  const actions = canOperate ? alarmActions([alarm]).filter((action) => action !== false) : [];
  const details = JSON.stringify(alarm.details ?? {}, null, 2);
  return (
    <Stack>
      <Facts
        of={{
          Severity: <SeverityTag severity={alarm.severity} />,
          Status: statusOf(alarm),
          Source: ALARM_COLUMNS.source.cell(alarm),
          Started: <Time ts={alarm.startTs} />,
          'Last seen': <Time ts={alarm.endTs} />,
          ...(alarm.cleared && { Cleared: <Time ts={alarm.clearTs} /> }),
        }}
      />
      {actions.length > 0 && (
        <Group gap="xs">
          {actions.map(({ label, icon: Icon, run }, index) => (
            <Button
              key={label}
              variant={index === 0 ? 'filled' : 'default'}
              leftSection={<Icon size={15} />}
              onClick={() => run()}
            >
              {label}
            </Button>
          ))}
        </Group>
      )}
      <Assignee alarm={alarm} />
      {details !== '{}' && (
        <CodeBlock titled label="Details">
          {details}
        </CodeBlock>
      )}
      {isTenantAdmin && (
        <Suspense>
          <Divider color="var(--line)" />
          <WhoWasTold alarmId={alarm.id.id} />
        </Suspense>
      )}
      <Divider color="var(--line)" />
      <Comments alarmId={alarm.id.id} />
    </Stack>
  );
}

function Assignee({ alarm: { id, assignee } }: { alarm: Alarm }): ReactNode {
  const { canOperate } = useUser();
  const alarmId = id.id;
  const users =
    useApi('/api/users/assign/{alarmId}', {
      alarmId,
      page: 0,
      pageSize: 1000,
      sortProperty: 'email',
    }).data?.data ?? [];
  const names = new Map(
    [...users, ...(assignee ? [assignee] : [])].map((user) => [
      user.id?.id ?? '',
      personName(user),
    ]),
  );
  const assign = (userId: string | null): Promise<unknown> =>
    userId === null
      ? api.delete('/api/alarm/{alarmId}/assign', { alarmId })
      : api.post('/api/alarm/{alarmId}/assign/{userId}', { alarmId, userId });
  const options = [...names].map(([value, label]) => ({ value, label }));
  const value = assignee?.id?.id ?? null;
  const set = (userId: string | null): void => void perform(assign(userId));
  // Each choice is sent at once, so leaving the field must not make it again.
  const { onKeyDown } = searchProps(options, { value, set });
  return (
    <Select
      label="Assignee"
      placeholder="Nobody"
      searchable
      clearable
      limit={50}
      disabled={!canOperate}
      data={options}
      value={value}
      onChange={set}
      onKeyDown={onKeyDown}
    />
  );
}

function Comments({ alarmId }: { alarmId: string }): ReactNode {
  const { canOperate } = useUser();
  const text = useBinding('');
  const newest = { page: 0, pageSize: 200, sortProperty: 'createdTime', sortOrder: 'DESC' };
  const comments = useApi(
    '/api/alarm/{alarmId}/comment',
    { ...newest, alarmId },
    { refetchInterval: REFRESH_MS },
  );
  const post = (): Promise<void> =>
    api
      .post('/api/alarm/{alarmId}/comment', { alarmId }, { comment: { text: text.value } })
      .then(() => text.set(''));
  return (
    <>
      <Title order={2}>Activity</Title>
      <Loaded from={comments}>
        {({ data }) =>
          data.toReversed().map(({ id, type, comment, createdTime, ...author }) => (
            <div key={id.id}>
              <span className="subline">
                {type === 'OTHER' && `${personName(author)} · `}
                <Ago ts={createdTime} />
              </span>
              <Text
                size="sm"
                c={type === 'SYSTEM' ? 'dimmed' : undefined}
                className="wrap"
                style={{ whiteSpace: 'pre-wrap' }}
              >
                {typeof comment.text === 'string' ? comment.text : JSON.stringify(comment)}
              </Text>
            </div>
          ))
        }
      </Loaded>
      {canOperate && (
        <Form
          submit={post}
          buttons={(isPending) => (
            <Button
              type="submit"
              variant="default"
              w="fit-content"
              disabled={text.value.trim() === ''}
              loading={isPending}
            >
              Add comment
            </Button>
          )}
        >
          <LongTextField label="Comment" of={text} />
        </Form>
      )}
    </>
  );
}
