import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { api } from '../api/client.js';
import { imageSources } from './image-sources.js';

export interface MapTiles {
  /** With `{z}`, `{x}` and `{y}`, and perhaps `{s}` for one of `a`, `b` and `c`. */
  url: string;
  /** Plain text. */
  attribution: string;
  maxZoom: number;
}

let inForce: { tiles: MapTiles | null } | undefined;

/**
 * The server that sends the page has no database, so its policy lets images come from any host.
 * This adds one that names the tiles' host alone. A policy cannot be taken back, so a changed
 * setting holds from the next load of the page.
 */
async function confineImages(): Promise<MapTiles | null> {
  if (inForce) return inForce.tiles;
  const { tiles } = await api.get('/api/system/maps');
  inForce = { tiles: tiles ? { attribution: '', maxZoom: 19, ...tiles } : null };
  const meta = document.createElement('meta');
  meta.httpEquiv = 'Content-Security-Policy';
  meta.content = `img-src ${imageSources(tiles?.url).join(' ')}`;
  document.head.append(meta);
  return inForce.tiles;
}

/** Nothing that a tenant wrote may be drawn before this has loaded. */
export function useImagePolicy(): UseQueryResult<MapTiles | null> {
  return useQuery({ queryKey: ['image policy'], queryFn: confineImages, staleTime: Infinity });
}

/** Null if the system's administrator has chosen none, and undefined while loading. */
export function useMapTiles(): MapTiles | null | undefined {
  return useImagePolicy().data;
}
