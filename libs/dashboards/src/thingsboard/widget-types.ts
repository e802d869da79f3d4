// Which family each of ThingsBoard's stock types belongs to.
import type { Members } from '../json.js';
import type { Family } from './context.js';
import * as cards from './families/cards.js';
import { chart, flotChart, latestBars, pie } from './families/charts.js';
import * as controls from './families/controls.js';
import { multipleInput, singleInput } from './families/forms.js';
import * as gauges from './families/gauges.js';
import * as links from './families/links.js';
import { layeredMap, legacyMap } from './families/maps.js';
import { alarmTable, entityTable, entityTree, seriesTable } from './families/tables.js';
import { unsupported } from './families/unsupported.js';
import * as values from './families/values.js';
import { text } from './read.js';

/** The first match counts. Types from before 3.6 have their bundle's name in front. */
const FAMILIES: [RegExp, Family][] = [
  [/^charts\.(basic_timeseries|timeseries_bars_flot|state_chart)$/, flotChart],
  [/^(time_series|line|point|bar|state|(\w+_)?range)_chart(_with_labels)?$/, chart],
  [/^(charts\.)?(pie|(horizontal_)?doughnut)(_chart_js)?$/, pie],
  [/^(charts\.)?(bars|polar_area|radar)(_chart_js)?$/, latestBars],

  [/^(gateway_widgets|cards)\.markdown_card$/, cards.markdown],
  [/^cards\.html_(value_)?card$/, cards.html],
  [/^html_container$/, cards.htmlContainer],
  [/^cards\.label_widget$/, cards.labelledPicture],
  [/^label_card$/, cards.label],
  [/^cards\.dashboard_state_widget$/, cards.stateView],

  [/^(\w+_chart_card|cards\.aggregated_value_card)$/, values.chartCard],
  [/^(\w+_card|cards\.(simple|(horizontal_)?value)_card|(alarm|entity)_count)$/, values.valueCard],
  [/^(cards\.attributes_card|gpio_widgets\.\w*gpio_panel)$/, values.valueList],

  [/^(analogue_gauges\.analogue_compass|wind_speed_and_direction)$/, gauges.compass],
  [/^(analogue_gauges\.\w+|\w+_gauge)$/, gauges.analogue],
  [/^digital_gauges\./, gauges.digital],
  [/^(\w+_)?progress_bar$/, gauges.progressBar],
  [/^battery_level$/, gauges.battery],
  [/^signal_strength$/, gauges.signal],
  // Other tanks are SCADA symbols.
  [/^(\w+_(2_1_elliptical|capsule|cylinder|dish_ends|ellipse|oval)|rectangle)_tank$/, gauges.tank],

  [/^(cards\.entities_table|entity_admin_widgets\.\w+)$/, entityTable],
  [/^cards\.entities_hierarchy$/, entityTree],
  [/^cards\.timeseries_table$/, seriesTable],
  [/^alarm_widgets\.alarms_table$/, alarmTable],

  [/^(maps(_v2)?\.|input_widgets\.markers_placement_)/, legacyMap],
  [/^((image|route|trip)_)?map$/, layeredMap],

  [/^control_widgets\.(switch_control|round_switch|slide_toggle_control)$/, controls.legacySwitch],
  [/^(single_switch|power_button|toggle_button)$/, controls.onOffSwitch],
  [/^control_widgets\.led_indicator$/, controls.led],
  [/^status_widget$/, controls.status],
  [/^control_widgets\.knob_control$/, controls.knob],
  [/^slider$/, controls.slider],
  [/^value_stepper$/, controls.stepper],
  [/^control_widgets\.rpcbutton$/, controls.rpcButton],
  [/^control_widgets\.update_attributes$/, controls.attributeButton],
  [/^(command|action)_button$/, controls.button],

  [/^input_widgets\.update_multiple_attributes$/, multipleInput],
  [/^input_widgets\.update_\w+_(attribute|timeseries)$/, singleInput],

  [/^navigation_widgets\.navigation_card$/, links.navigationCard],
  [/^navigation_widgets\.navigation_cards$/, links.navigationCards],
  [/^home_page_widgets\.quick_links$/, links.quickLinks],
  [/^two_segment_button$/, links.segments],
];

/** A tenant's own type keeps `tenant.` in front, and so is in no family. */
export function typeNameOf({ typeFullFqn, isSystemType, bundleAlias, typeAlias }: Members): string {
  const scope = isSystemType === false ? 'tenant' : 'system';
  const oldName = [scope, text(bundleAlias), text(typeAlias) ?? 'unknown'].filter(Boolean);
  return (text(typeFullFqn) ?? oldName.join('.')).replace(/^system\./, '');
}

export function familyOf(typeName: string): Family {
  const name = typeName.replace(/_with_background2?$/, '');
  return FAMILIES.find(([pattern]) => pattern.test(name))?.[1] ?? unsupported;
}
