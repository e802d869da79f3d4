// The dialogs for what a dashboard has beside its widgets and aliases.
import {
  type Dashboard,
  DEFAULT_COLUMNS,
  type Filter,
  MAX_COLUMNS,
  sourcesOf,
  type State,
  stateOf,
  type TimeWindow,
  type Widget,
  withoutNulls,
} from '@thornbill/dashboards';
import type { ReactNode } from 'react';
import {
  ChoiceField,
  FormDialog,
  ListField,
  NumberField,
  Row,
  SwitchField,
  TextField,
} from '../../forms/index.js';
import { randomText } from '../../ui/index.js';
import { titleOf } from '../kinds/registry.js';
import { DEFAULT_WINDOW, windowOf } from '../view/view.js';
import { choicesOf, useDraft } from './draft.js';
import { KeyFilterFields } from './key-filter-fields.js';
import { WindowFields } from './window-fields.js';

/** Refuses to remove what a widget needs. */
export function checkUnused(
  before: readonly { id: string; name: string }[],
  after: readonly { id: string }[],
  widgets: readonly Widget[],
  uses: (widget: Widget, id: string) => boolean,
): void {
  for (const { id, name } of before) {
    const users = after.some((each) => each.id === id)
      ? []
      : widgets.filter((widget) => uses(widget, id));
    if (users.length > 0)
      throw new Error(`“${name || id}” is still needed by ${users.map(titleOf).join(', ')}.`);
  }
}

export function WindowDialog(): ReactNode {
  const [dashboard, draft] = useDraft();
  const initial: TimeWindow = windowOf(dashboard, DEFAULT_WINDOW);
  const save = ({ range, aggregation, intervalMs }: TimeWindow): void =>
    draft.edit({ range, aggregation, intervalMs: intervalMs || undefined });
  return (
    <FormDialog title="Time window" verb="Apply" size="lg" initial={initial} save={save}>
      {(form) => (
        <>
          <span className="faint">
            It holds for the widgets that have none of their own, and viewers may change it.
          </span>
          <WindowFields of={form} />
        </>
      )}
    </FormDialog>
  );
}

export function FiltersDialog(): ReactNode {
  const [{ filters, widgets }, draft] = useDraft();
  const save = (edited: Filter[]): void => {
    checkUnused(filters, edited, widgets, (widget, id) =>
      sourcesOf(widget).some(({ filter }) => filter === id),
    );
    draft.edit({ filters: withoutNulls(edited) });
  };
  return (
    <FormDialog title="Filters" verb="Apply" size="xl" initial={filters} save={save}>
      {(form) => (
        <>
          <span className="faint">
            A widget with a filter shows only the entities that pass all of its conditions.
          </span>
          <ListField<Filter>
            noun="filter"
            blank={() => ({ id: randomText(8), name: '', keyFilters: [] })}
            of={form}
          >
            {(filter) => (
              <>
                <TextField label="Name" required of={filter.at('name')} />
                <KeyFilterFields of={filter.at('keyFilters')} />
                <SwitchField
                  label="Viewers may change it for themselves"
                  of={filter.at('editable')}
                />
              </>
            )}
          </ListField>
        </>
      )}
    </FormDialog>
  );
}

/** Each widget names its state, so that another can come first, and keeps its share of the width. */
function widgetsFor(states: readonly State[], dashboard: Dashboard): Widget[] {
  return dashboard.widgets.map((widget) => {
    const { id, columns = DEFAULT_COLUMNS } = stateOf(dashboard, widget.state);
    const scale = (stateOf({ states: [...states] }, id).columns ?? DEFAULT_COLUMNS) / columns;
    const { x, w } = widget.place;
    const left = Math.round(x * scale);
    return {
      ...widget,
      state: id,
      place: { ...widget.place, x: left, w: Math.max(Math.round((x + w) * scale) - left, 1) },
    };
  });
}

export function StatesDialog(): ReactNode {
  const [dashboard, draft] = useDraft();
  const initial =
    dashboard.states.length > 0 ? dashboard.states : [{ ...stateOf(dashboard), name: 'Overview' }];
  const save = (edited: State[]): void => {
    const states = withoutNulls(edited);
    checkUnused(
      initial,
      states,
      dashboard.widgets,
      (widget, id) =>
        stateOf(dashboard, widget.state).id === id ||
        (widget.actions ?? []).some(({ opens, state }) => opens === 'state' && state === id),
    );
    draft.edit({ states, widgets: widgetsFor(states, dashboard) });
  };
  return (
    <FormDialog title="States" verb="Apply" size="xl" initial={initial} save={save}>
      {(form) => (
        <>
          <span className="faint">
            {
              'A state is a page of the dashboard, which a widget’s action opens. In its name, ${entityName} stands for the entity that was clicked.'
            }
          </span>
          <ListField<State>
            noun="state"
            least={1}
            blank={() => ({ id: randomText(8), name: '' })}
            of={form}
          >
            {(state) => (
              <>
                <Row>
                  <TextField
                    label="Name"
                    description={`Its id is ${state.value.id}.`}
                    required
                    of={state.at('name')}
                  />
                  <NumberField
                    label="Columns"
                    placeholder={String(DEFAULT_COLUMNS)}
                    integer
                    min={1}
                    max={MAX_COLUMNS}
                    of={state.at('columns')}
                  />
                  <ChoiceField
                    label="Rows"
                    placeholder="Of a fixed height"
                    choices={{ square: 'As high as a column is wide', fill: 'Fill the window' }}
                    of={state.at('rows')}
                    onClear={() => state.patch({ rows: undefined })}
                  />
                </Row>
                <SwitchField label="Keep the gaps between widgets" of={state.at('keepsGaps')} />
              </>
            )}
          </ListField>
          {form.value.length > 1 && (
            <ChoiceField<string>
              label="Opens with"
              choices={choicesOf(form.value)}
              of={{
                value: form.value[0]?.id,
                set: (id) =>
                  form.set(
                    form.value.toSorted((a, b) => Number(b.id === id) - Number(a.id === id)),
                  ),
              }}
            />
          )}
        </>
      )}
    </FormDialog>
  );
}
