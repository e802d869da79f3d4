import { membersOf } from '@thornbill/dashboards';
import type { Sample } from '../../charts/points.js';
import { numberOf, parseOrText } from '../../ui/format.js';
import { type Cell, cellWithRole, type Row } from '../data/rows.js';

/** Latitude and longitude, or on an image y and x. */
export type Position = [number, number];

export function coordinateCellsOf(row: Row): [Cell | undefined, Cell | undefined] {
  const cellFor = (role: 'latitude' | 'longitude'): Cell | undefined =>
    cellWithRole(row, role) ?? row.cells.find(({ key }) => key.name === role);
  return [cellFor('latitude'), cellFor('longitude')];
}

function positionAt(...parts: unknown[]): Position | undefined {
  const [latitude, longitude] = parts.map((part) =>
    typeof part === 'number' ? part : numberOf(part),
  );
  if (latitude === undefined || longitude === undefined) return undefined;
  return Math.abs(latitude) <= 90 && Math.abs(longitude) <= 360 ? [latitude, longitude] : undefined;
}

export function positionOf(row: Row): Position | undefined {
  return positionAt(...coordinateCellsOf(row).map((cell) => cell?.text));
}

/** Only a time with both coordinates is a point of it. */
export function routeOf(latitudes: readonly Sample[], longitudes: readonly Sample[]): Position[] {
  const byTime = new Map(longitudes);
  return latitudes
    .map(([ts, text]) => positionAt(text, byTime.get(ts)))
    .filter((each) => each !== undefined);
}

/** A list of points, or a list of such lists: an outline and its holes. */
export function ringsOf(row: Row): Position[][] {
  const json = parseOrText(cellWithRole(row, 'polygon')?.text ?? 'null');
  const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  const rings = Array.isArray(listOf(listOf(json)[0])[0]) ? listOf(json) : [json];
  return rings
    .map((ring) =>
      listOf(ring)
        .map((point) => positionAt(...listOf(point)))
        .filter((each) => each !== undefined),
    )
    .filter(({ length }) => length > 2);
}

export function circleOf(row: Row): { center: Position; radius: number } | undefined {
  const { latitude, longitude, radius } = membersOf(
    parseOrText(cellWithRole(row, 'circle')?.text ?? 'null'),
  );
  const center = positionAt(latitude, longitude);
  return center && typeof radius === 'number' && radius > 0 ? { center, radius } : undefined;
}
