import type { Action } from '../action.js';
import { type Members, membersOf } from '../json.js';
import type { Report } from './report.js';
import { ifTrue, lookUp, objects, text } from './read.js';
import { words } from './words.js';

/** Every other source of actions is a click on a row, a marker or the tile. */
const TRIGGERS: Record<string, Action['on']> = {
  headerButton: 'header',
  actionCellButton: 'button',
  rowDoubleClick: 'button',
  cellClick: 'button',
  elementClick: 'element',
  tooltipAction: 'element',
};

const PATHS: Record<string, string> = {
  '/home': '/',
  '/entityViews': '/entity-views',
  '/deviceProfiles': '/device-profiles',
  '/assetProfiles': '/asset-profiles',
  '/otaUpdates': '/ota-packages',
  '/ruleChains': '/rule-chains',
  '/tenantProfiles': '/tenant-profiles',
  '/auditLogs': '/audit-log',
  '/notification': '/notifications',
};
const SAME_PATHS = /^\/(alarms|assets|customers|dashboards|devices|settings|tenants|users)\b/;

/** Our console's page for one of ThingsBoard's. */
export function ownPath(path: string): string | undefined {
  const short = path.replace(/^\/(entities|profiles|features|security-settings)(?=\/)/, '');
  return SAME_PATHS.test(short) ? short : lookUp(PATHS, short);
}

export function actionsOf(bySource: unknown, omit: Report): Action[] {
  return Object.entries(membersOf(bySource)).flatMap(([source, stored]) =>
    objects(stored).flatMap((each) => actionOf(lookUp(TRIGGERS, source) ?? 'click', each, omit)),
  );
}

/** One action, or none. */
export function actionOf(on: Action['on'], stored: Members, omit: Report): Action[] {
  if (!stored.type || stored.type === 'doNothing') return [];
  const label = (on === 'element' ? text(stored.name) : words(stored.name)) ?? '';
  const subject = label ? `The action “${label}”` : 'An action';
  const destination = destinationOf(stored);
  if (typeof destination === 'string') {
    omit(`${subject} ${destination}, and is left out.`);
    return [];
  }
  if (stored.useShowWidgetActionFunction === true)
    omit(`${subject} is always offered: the function that hid it is left out.`);
  return [{ on, label, ...destination }];
}

/** Where it leads, or why that cannot be carried over. */
function destinationOf(stored: Members): Omit<Action, 'on' | 'label'> | string {
  const state = {
    state: text(stored.targetDashboardStateId),
    passesEntity: ifTrue(stored.setEntityId),
    parameter: text(stored.stateEntityParamName),
  };
  switch (stored.type) {
    case 'openDashboardState':
      return { opens: 'state', ...state };
    case 'updateDashboardState':
      return { opens: 'state', ...state, replaces: true };
    case 'openDashboard': {
      const dashboardId = text(stored.targetDashboardId);
      return dashboardId ? { opens: 'dashboard', dashboardId, ...state } : 'names no dashboard';
    }
    case 'openURL': {
      const given = text(stored.url)?.trim() ?? '';
      const url = /^https?:\/\//i.test(given) ? given : ownPath(given);
      return url ? { opens: 'url', url } : 'opens an address that does not exist here';
    }
    case 'custom':
    case 'customPretty':
      return 'runs custom code';
    case 'mobileAction':
      return 'needs ThingsBoard’s mobile app';
    default:
      return 'is of a kind that does not exist here';
  }
}
