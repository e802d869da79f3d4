import type { Parameter, ViewerSql } from '../viewing/viewer-sql.js';
import { changeOrderOf, scopesOf, storedOperand, type ValueKey } from './value-sql.js';

export interface ValuesText {
  /** These three are SQL expressions. `perValue` is a condition that is tested before each value is read. */
  readonly entityId: string;
  readonly tenantId: string;
  readonly perValue: string;
  readonly parameter: Parameter;
  readonly viewer: ViewerSql;
}

/**
 * SQL for an entity's values of these keys as one text, in their order, with spaces between. It reads
 * the entity's rows once, where a join for each key would cost more with every key.
 */
export function valuesText(
  keys: readonly ValueKey[],
  { entityId, tenantId, perValue, parameter, viewer }: ValuesText,
): string {
  const positions = new Map<string, number[]>();
  for (const [position, { type, key }] of keys.entries()) {
    for (const source of type === 'TIME_SERIES' ? [type] : scopesOf(type))
      positions.set(`${source} ${key}`, [...(positions.get(`${source} ${key}`) ?? []), position]);
  }
  const wanted = parameter(JSON.stringify(Object.fromEntries(positions)), 'jsonb');
  const series = keys.filter(({ type }) => type === 'TIME_SERIES').map(({ key }) => key);
  const attributes = `
    SELECT ${wanted} -> (scope || ' ' || key) AS positions, value, ${changeOrderOf('attribute')} AS rank
    FROM attribute WHERE entity_id = ${entityId} AND value IS NOT NULL AND ${viewer.seesAttribute('attribute')}`;
  const latest = `
    SELECT (
      SELECT jsonb_object_agg(id, ${wanted} -> ('TIME_SERIES ' || name)) FROM ts_key
      WHERE ts_key.tenant_id = ${tenantId} AND ts_key.name = ANY(${parameter(series, 'text[]')})
    ) -> cell.key AS positions, cell.value -> 2 AS value, 0 AS rank
    FROM ts_latest, jsonb_each(data) AS cell WHERE entity_id = ${entityId}
      AND ${viewer.seesTime('ts_latest.entity_id', '(cell.value -> 0)::bigint')}`;
  const sources = [series.length < keys.length && attributes, series.length > 0 && latest];
  return `(
    SELECT string_agg(${storedOperand('value').text}, ' ' ORDER BY position) FROM (
      SELECT DISTINCT ON (1) position::int, value
      FROM (${sources.filter(Boolean).join(' UNION ALL ')}) AS stored, jsonb_array_elements_text(positions) AS wanted (position)
      WHERE ${perValue} ORDER BY 1, rank DESC
    ) AS newest WHERE ${perValue})`;
}
