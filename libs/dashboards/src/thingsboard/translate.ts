import type { Translation } from '../dashboard.js';
import type { Members } from '../json.js';

export function isThingsBoard(configuration: Members): boolean {
  return ['widgets', 'states', 'entityAliases'].some((member) => member in configuration);
}

export function translate(_configuration: Members): Translation {
  return {
    dashboard: { aliases: [], filters: [], states: [], widgets: [] },
    omissions: [{ where: '', what: 'Its widgets are not translated.' }],
  };
}
