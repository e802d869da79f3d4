import { Button, Group, Menu, Select } from '@mantine/core';
import { useHotkeys } from '@mantine/hooks';
import {
  configurationOf,
  type Dashboard,
  DEFAULT_COLUMNS,
  freePlace,
  stateOf,
  type Widget,
  widgetsIn,
  type WidgetType,
} from '@thornbill/dashboards';
import { Clock, LayoutDashboard, Layers, ListFilter, Plus, Redo2, Tags, Undo2 } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import { api } from '../../api/client.js';
import type { Dashboard as Stored } from '../../api/entities.js';
import { announce, queryClient, useChange } from '../../api/queries.js';
import { Conflict, isConflict, optionsOf } from '../../forms/index.js';
import { useLeaveGuard } from '../../shell/leave-guard.js';
import {
  ActionButtons,
  confirm,
  Empty,
  IconButton,
  openDialog,
  Page,
  Panel,
  Problem,
  randomText,
} from '../../ui/index.js';
import { isCovered } from '../../ui/is-covered.js';
import { useStore } from '../../ui/store.js';
import { kindOf, KINDS } from '../kinds/registry.js';
import { Grid, type GridEditing, settled } from '../view/grid.js';
import { useAddress } from '../view/use-address.js';
import { DEFAULT_WINDOW, ViewContext, windowOf } from '../view/view.js';
import { LIST } from '../view/viewer.js';
import { AliasesDialog } from './aliases-dialog.js';
import { choicesOf, Draft, DraftContext } from './draft.js';
import { FiltersDialog, StatesDialog, WindowDialog } from './frame-dialogs.js';
import { mergeDashboards } from './merge-dashboards.js';
import { WidgetDialog } from './widget-dialog.js';

interface Props {
  stored: Stored;
  dashboard: Dashboard;
  close: () => void;
}

export default function Editor({ stored, dashboard: theirs, close }: Props): ReactNode {
  // Its version is that which the editing began with, so that another's save is not overwritten.
  const [basis] = useState({ stored, dashboard: theirs });
  const [draft] = useState(() => new Draft(theirs));
  const dashboard = useStore(draft);
  const opened = useAddress(dashboard).view;
  const [stateId, showState] = useState(opened.state.id);
  const state = stateOf(dashboard, stateId);
  const widgets = settled(widgetsIn(dashboard, state), state);

  const isChanged = dashboard !== basis.dashboard;
  useLeaveGuard(isChanged);
  useHotkeys([
    ['mod+Z', () => isCovered() || draft.undo()],
    ['mod+shift+Z', () => isCovered() || draft.redo()],
  ]);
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
    // Without an edit, a document in ThingsBoard's format stays in it.
    if (isChanged) {
      const changed = { ...edited.stored, configuration: configurationOf(edited.dashboard) };
      const saved = await api.post('/api/dashboard', {}, changed);
      queryClient.setQueryData(
        ['/api/dashboard/{dashboardId}', { dashboardId: saved.id.id }],
        saved,
      );
    }
    announce('Saved');
    close();
  });
  const merged = isConflict(save.error) && mergeDashboards(basis.dashboard, dashboard, theirs);

  const open = (dialog: ReactNode): void =>
    openDialog(<DraftContext value={draft}>{dialog}</DraftContext>);
  /** Sets the widgets of the shown state. Where they overlap, the earlier keeps its place. */
  const arrange = (shown: readonly Widget[]): void => {
    const placed = new Map(settled(shown, state).map((widget) => [widget.id, widget]));
    const gone = new Set(widgets.map(({ id }) => id));
    const kept = draft.value.widgets.flatMap(
      (each) => placed.get(each.id) ?? (gone.has(each.id) ? [] : each),
    );
    draft.edit({ widgets: [...kept, ...[...placed.values()].filter(({ id }) => !gone.has(id))] });
  };
  const others = ({ id }: Widget): Widget[] => widgets.filter((each) => each.id !== id);
  const put = (widget: Widget): void => {
    const home = stateOf(draft.value, widget.state);
    if (home.id === state.id) return arrange([widget, ...others(widget)]);
    const place = freePlace(widgetsIn(draft.value, home), widget.place, home.columns);
    draft.edit({
      widgets: [...draft.value.widgets.filter(({ id }) => id !== widget.id), { ...widget, place }],
    });
  };
  const editing: GridEditing = {
    onMove: arrange,
    edit: (widget) => open(<WidgetDialog widget={widget} onSave={put} />),
    duplicate: (widget) =>
      put({ ...widget, id: randomText(8), place: freePlace(widgets, widget.place, state.columns) }),
    remove: (widget) => arrange(others(widget)),
  };
  const add = (type: WidgetType): void => {
    const { size, defaults, entities } = kindOf({ type });
    const scale = (state.columns ?? DEFAULT_COLUMNS) / DEFAULT_COLUMNS;
    const scaled = {
      w: Math.ceil(size.w * scale),
      h: state.rows ? Math.ceil(size.h * 0.7 * scale) : size.h,
    };
    // The next widget is mostly about the same entities.
    const last =
      entities === 'one' || entities === 'many'
        ? widgets.findLast(({ alias, entity }) => alias ?? entity)
        : undefined;
    const widget = {
      id: randomText(8),
      type,
      title: '',
      state: dashboard.states.length > 0 ? state.id : undefined,
      place: freePlace(widgets, scaled, state.columns),
      alias: last?.alias,
      entity: type === 'entities' ? undefined : last?.entity,
      keys: [],
      ...defaults,
    } as Widget;
    open(<WidgetDialog isNew widget={widget} onSave={put} />);
  };
  const addMenu = <AddMenu add={add} />;
  return (
    <ViewContext
      value={{ ...opened, dashboard, state, window: windowOf(dashboard, DEFAULT_WINDOW) }}
    >
      <Page
        title={stored.title}
        layout="wide"
        parent={LIST}
        actions={
          <>
            <IconButton
              variant="default"
              repeats
              icon={Undo2}
              label="Undo"
              disabled={!draft.canUndo}
              onClick={() => draft.undo()}
            />
            <IconButton
              variant="default"
              repeats
              icon={Redo2}
              label="Redo"
              disabled={!draft.canRedo}
              onClick={() => draft.redo()}
            />
            <Button variant="default" onClick={cancel}>
              Cancel
            </Button>
            <Button loading={save.isPending} onClick={() => save.mutate({ ...basis, dashboard })}>
              Save
            </Button>
          </>
        }
      >
        <Group gap="xs">
          {widgets.length > 0 && addMenu}
          <ActionButtons
            actions={[
              { label: 'Aliases', icon: Tags, run: () => open(<AliasesDialog />) },
              { label: 'Filters', icon: ListFilter, run: () => open(<FiltersDialog />) },
              { label: 'Time window', icon: Clock, run: () => open(<WindowDialog />) },
              { label: 'States', icon: Layers, run: () => open(<StatesDialog />) },
            ]}
          />
          {dashboard.states.length > 1 && (
            <Select
              aria-label="Shown state"
              allowDeselect={false}
              data={optionsOf(choicesOf(dashboard.states))}
              value={state.id}
              onChange={(id) => showState(id ?? '')}
            />
          )}
        </Group>
        {merged ? (
          <Conflict
            clashes={merged.clashes}
            saveMine={() => save.mutate({ stored, dashboard: merged.dashboard })}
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
        <Grid key={state.id} editing={editing} />
      </Page>
    </ViewContext>
  );
}

function AddMenu({ add }: { add: (type: WidgetType) => void }): ReactNode {
  const offered = Object.entries(KINDS).filter(([, { group }]) => group);
  return (
    <Menu shadow="md" position="bottom-start">
      <Menu.Target>
        <Button variant="default" leftSection={<Plus size={16} />}>
          Add widget
        </Button>
      </Menu.Target>
      <Menu.Dropdown className="kinds-menu">
        {[...Map.groupBy(offered, ([, { group }]) => group)].map(([group, kinds]) => (
          <Fragment key={group}>
            <Menu.Label>{group}</Menu.Label>
            {kinds.map(([type, { label, icon: Icon }]) => (
              <Menu.Item
                key={type}
                leftSection={<Icon size={15} />}
                onClick={() => add(type as WidgetType)}
              >
                {label}
              </Menu.Item>
            ))}
          </Fragment>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
