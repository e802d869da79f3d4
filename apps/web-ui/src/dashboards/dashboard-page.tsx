import { Button, Menu } from '@mantine/core';
import { FileQuestion, LayoutDashboard, Pencil, Plus } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { AlarmDrawer } from '../alarms/alarm-drawer.js';
import { api } from '../api/client.js';
import type { Dashboard } from '../api/entities.js';
import { announce, queryClient, useApi, useChange } from '../api/queries.js';
import { Conflict, isConflict } from '../forms/index.js';
import { navigate, useLeaveGuard } from '../shell/leave-guard.js';
import { useUser } from '../shell/user.js';
import {
  ActionButtons,
  ActionMenu,
  confirm,
  Empty,
  Loaded,
  openDialog,
  Page,
  Panel,
  Problem,
  randomText,
  useIdParam,
  useUrlState,
} from '../ui/index.js';
import { configurationOf, widgetsOf } from './configuration.js';
import { customersOf, dashboardActions } from './dashboards.js';
import { Grid } from './grid.js';
import { mergeWidgets } from './merge-widgets.js';
import { WidgetDialog } from './widget-dialog.js';
import { freePlace, KINDS, type Widget, type WidgetType } from './widget-model.js';

const PATH = '/api/dashboard/{dashboardId}';
const PARENT = { label: 'Dashboards', href: '/dashboards' };

export default function DashboardPage(): ReactNode {
  const { canManage } = useUser();
  const [params, change] = useUrlState();
  return (
    <Loaded from={useApi(PATH, { dashboardId: useIdParam() })}>
      {(dashboard) => {
        const widgets = widgetsOf(dashboard.configuration);
        return widgets && canManage && params.has('edit') ? (
          <Editor dashboard={dashboard} stored={widgets} close={() => change({ edit: null })} />
        ) : (
          <Viewer dashboard={dashboard} widgets={widgets} edit={() => change({ edit: 'true' })} />
        );
      }}
    </Loaded>
  );
}

function Viewer({
  dashboard,
  widgets,
  edit,
}: {
  dashboard: Dashboard;
  widgets: Widget[] | undefined;
  edit: () => void;
}): ReactNode {
  const { canManage, isTenantAdmin } = useUser();
  const customers = isTenantAdmin && customersOf(dashboard);
  return (
    <Page
      title={dashboard.title}
      layout="wide"
      parent={PARENT}
      status={customers && <span className="faint">Shared with {customers}</span>}
      actions={
        isTenantAdmin && (
          <>
            <ActionButtons
              actions={[
                canManage && widgets !== undefined && { label: 'Edit', icon: Pencil, run: edit },
              ]}
            />
            <ActionMenu
              large
              label="Dashboard actions"
              actions={dashboardActions(dashboard, canManage, () => navigate(PARENT.href))}
            />
          </>
        )
      }
    >
      {widgets === undefined && (
        <Panel flush>
          <Empty icon={FileQuestion} title="This dashboard’s format is not yet supported">
            It was made for another console, such as ThingsBoard’s. It is kept exactly as it was
            stored.
          </Empty>
        </Panel>
      )}
      {widgets?.length === 0 && (
        <Panel flush>
          <Empty icon={LayoutDashboard} title="This dashboard is empty" />
        </Panel>
      )}
      {widgets && <Grid widgets={widgets} />}
      <AlarmDrawer />
    </Page>
  );
}

function Editor({
  dashboard,
  stored,
  close,
}: {
  dashboard: Dashboard;
  stored: Widget[];
  close: () => void;
}): ReactNode {
  // Its version is that which the editing began with, so that another's save is not overwritten.
  const [basis] = useState({ dashboard, widgets: stored });
  const [widgets, setWidgets] = useState(stored);
  const isChanged = JSON.stringify(widgets) !== JSON.stringify(basis.widgets);
  useLeaveGuard(isChanged);
  const cancel = (): void => {
    if (!isChanged) return close();
    confirm({
      title: 'Discard your changes?',
      message: 'The dashboard stays as it was last saved.',
      verb: 'Discard',
      danger: true,
      run: () => Promise.resolve().then(close),
    });
  };
  const save = useChange(async (edited: typeof basis) => {
    const changed = { ...edited.dashboard, configuration: configurationOf(edited.widgets) };
    const saved = await api.post('/api/dashboard', {}, changed);
    queryClient.setQueryData([PATH, { dashboardId: saved.id.id }], saved);
    announce('Saved');
    close();
  });
  const merged = mergeWidgets(basis.widgets, widgets, stored);

  const add = (type: WidgetType): void => {
    const { size, defaults } = KINDS[type];
    // The next widget is mostly about the same device.
    const last =
      type === 'alarms' || type === 'entities'
        ? undefined
        : widgets.findLast(({ entity }) => entity?.entityType === 'DEVICE');
    const widget: Widget = {
      id: randomText(8),
      type,
      title: '',
      place: freePlace(widgets, size),
      entityType: 'DEVICE',
      entity: last?.entity,
      keys: [],
      ...defaults,
    };
    openDialog(
      <WidgetDialog isNew widget={widget} onSave={(added) => setWidgets([...widgets, added])} />,
    );
  };
  const addMenu = (
    <Menu shadow="md">
      <Menu.Target>
        <Button variant="default" leftSection={<Plus size={16} />}>
          Add widget
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        {Object.entries(KINDS).map(([type, { label, icon: Icon }]) => (
          <Menu.Item
            key={type}
            leftSection={<Icon size={15} />}
            onClick={() => add(type as WidgetType)}
          >
            {label}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
  return (
    <Page
      title={dashboard.title}
      layout="wide"
      parent={PARENT}
      actions={
        <>
          {widgets.length > 0 && addMenu}
          <Button variant="default" onClick={cancel}>
            Cancel
          </Button>
          <Button loading={save.isPending} onClick={() => save.mutate({ ...basis, widgets })}>
            Save
          </Button>
        </>
      }
    >
      {isConflict(save.error) ? (
        <Conflict
          clashes={merged.clashes}
          saveMine={() => save.mutate({ dashboard, widgets: merged.widgets })}
          takeTheirs={close}
        />
      ) : (
        <Problem error={save.error} />
      )}
      {widgets.length === 0 && (
        <Panel flush>
          <Empty icon={LayoutDashboard} title="Add a first widget" action={addMenu}>
            Then drag widgets to arrange them, and pull their corners to resize them.
          </Empty>
        </Panel>
      )}
      <Grid widgets={widgets} onChange={setWidgets} />
    </Page>
  );
}
