import { BadInputError } from './errors.js';

export type Position = readonly [latitude: number, longitude: number];

export const METERS_IN = {
  METER: 1,
  KILOMETER: 1000,
  FOOT: 0.3048,
  MILE: 1609.344,
  NAUTICAL_MILE: 1852,
};

const EARTH_RADIUS_M = 6_371_008.8;

/** `shape` is a ring `[[lat, lon], …]` or nested lists of rings, of which inner ones are holes. The boundary is outside. */
export function isInsidePolygon(position: Position, shape: unknown): boolean {
  let isInside = false;
  const [y, x] = position;
  for (const ring of ringsOf(shape)) {
    for (const [index, [y1, x1]] of ring.entries()) {
      const [y2, x2] = ring.at(index - 1) as Position;
      const side = (x2 - x1) * (y - y1) - (y2 - y1) * (x - x1);
      if (side === 0 && (x - x1) * (x - x2) <= 0 && (y - y1) * (y - y2) <= 0) return false;
      if (y1 > y !== y2 > y && side > 0 === y2 > y1) isInside = !isInside;
    }
  }
  return isInside;
}

/** `shape` is `{latitude, longitude, radius, radiusUnit}`. The boundary is outside. */
export function isInsideCircle([latitude, longitude]: Position, shape: unknown): boolean {
  const circle = Object(shape) as Record<string, unknown>;
  const [centreLatitude = NaN, centreLongitude = NaN, radius = NaN] = [
    circle.latitude,
    circle.longitude,
    circle.radius,
  ].map((each) => Number(each ?? NaN));
  const meters = radius * METERS_IN[(circle.radiusUnit ?? 'METER') as keyof typeof METERS_IN];
  if (Number.isNaN(centreLatitude + centreLongitude + meters))
    throw new BadInputError('A circle needs a latitude, a longitude and a radius in a known unit');
  const radians = Math.PI / 180;
  const haversine = (degrees: number): number => Math.sin((degrees * radians) / 2) ** 2;
  const chord =
    haversine(latitude - centreLatitude) +
    Math.cos(latitude * radians) *
      Math.cos(centreLatitude * radians) *
      haversine(longitude - centreLongitude);
  return 2 * EARTH_RADIUS_M * Math.asin(Math.sqrt(chord)) < meters;
}

function ringsOf(shape: unknown): Position[][] {
  if (!Array.isArray(shape) || !shape.every(Array.isArray) || shape.length === 0) {
    throw new BadInputError('A polygon must be a list of [latitude, longitude] pairs');
  }
  const lists = shape as unknown[][];
  if (Array.isArray(lists[0]?.[0])) return lists.flatMap(ringsOf);
  return [lists.map(([latitude, longitude]) => [Number(latitude), Number(longitude)])];
}
