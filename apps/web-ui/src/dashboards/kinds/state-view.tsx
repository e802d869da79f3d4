import { PanelsTopLeft } from 'lucide-react';
import { type ReactNode, use } from 'react';
import { Empty } from '../../ui/index.js';
import { StateField } from '../editor/draft.js';
import { GridContext, useView, ViewContext } from '../view/view.js';
import type { FormProps, Kind, ViewProps } from './kind.js';

const MAX_DEPTH = 2;

export const stateView: Kind<'state-view'> = {
  label: 'Another state',
  icon: PanelsTopLeft,
  group: 'Text',
  size: { w: 6, h: 5 },
  entities: 'none',
  keys: 'none',
  Form,
  View,
};

function Form({ form }: FormProps<'state-view'>): ReactNode {
  return <StateField label="Shows" of={form.at('shows')} />;
}

function View({ widget }: ViewProps<'state-view'>): ReactNode {
  const view = useView();
  const Grid = use(GridContext);
  const outerStates = [...view.outerStates, view.state.id];
  const state = view.dashboard.states.find(({ id }) => id === widget.shows);
  if (!state || outerStates.includes(state.id) || outerStates.length > MAX_DEPTH)
    return <Empty icon={PanelsTopLeft} title="That state cannot be shown here" />;
  return (
    <ViewContext value={{ ...view, state, outerStates }}>
      <Grid />
    </ViewContext>
  );
}
