import { sourcesOf, type Widget, type WidgetType } from '@thornbill/dashboards';
import { isShown, labelOf } from '../data/keys.js';
import { alarms } from './alarms.js';
import { button } from './button.js';
import { card } from './card.js';
import { entities } from './entities.js';
import { form } from './form.js';
import { gauge } from './gauge.js';
import { imageMap } from './image-map.js';
import { indicator } from './indicator.js';
import type { Kind } from './kind.js';
import { latestBars } from './latest-bars.js';
import { level } from './level.js';
import { link } from './link.js';
import { map } from './map.js';
import { pie } from './pie.js';
import { bar, line } from './series-chart.js';
import { seriesTable } from './series-table.js';
import { signal } from './signal.js';
import { slider } from './slider.js';
import { stateView } from './state-view.js';
import { onOffSwitch } from './switch.js';
import { unsupported } from './unsupported.js';
import { valueList } from './value-list.js';
import { value } from './value.js';

export const KINDS: { [Type in WidgetType]: Kind<Type> } = {
  line,
  bar,
  pie,
  'latest-bars': latestBars,
  value,
  'value-list': valueList,
  gauge,
  level,
  signal,
  indicator,
  entities,
  'series-table': seriesTable,
  alarms,
  map,
  'image-map': imageMap,
  switch: onOffSwitch,
  button,
  slider,
  form,
  card,
  link,
  'state-view': stateView,
  unsupported,
};

export function kindOf({ type }: Pick<Widget, 'type'>): Kind<WidgetType> {
  return KINDS[type];
}

export function titleOf(widget: Widget): string {
  const { label, group } = kindOf(widget);
  const keys = group === 'Tables' || group === 'Maps' ? [] : widget.keys.filter(isShown);
  return widget.title || keys.map((key) => labelOf(key)).join(', ') || label;
}

export function usesTime(widget: Widget): boolean {
  const isAggregated = sourcesOf(widget).some(({ keys }) => keys.some((key) => key.aggregation));
  return isAggregated || kindOf(widget).usesTime?.(widget) === true;
}
