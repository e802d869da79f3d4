import { skipToken, useQuery } from '@tanstack/react-query';
import { queryClient } from '../api/queries.js';
import { ApiError, request } from '../api/request.js';
import { readFile } from '../ui/files.js';
import { sourceOf } from './image-link.js';

const STALE_MS = 60_000;
const RASTER = /^image\/(png|jpeg|webp|gif)$/;

/** An image that is loaded again keeps its URL, and so is not drawn again. */
const urlsByEtag = new Map<string, string>();

async function urlFor(response: Response): Promise<string> {
  const blob = await response.blob();
  const etag = response.headers.get('etag') ?? '';
  // Opened in a tab, an SVG would run its script in our origin behind `blob:`, and runs it in none behind `data:`.
  const url =
    urlsByEtag.get(etag) ??
    (RASTER.test(blob.type) ? URL.createObjectURL(blob) : await readFile(blob, 'readAsDataURL'));
  if (etag !== '') urlsByEtag.set(etag, url);
  return url;
}

/** Null if there is no such image for this user. */
async function load(paths: readonly string[]): Promise<string | null> {
  for (const path of paths) {
    try {
      return await urlFor(await request(path));
    } catch (error) {
      if (!(error instanceof ApiError && [400, 403, 404].includes(error.status))) throw error;
    }
  }
  return null;
}

/** What an `<img>` can show, for a link into the gallery or a data URL. Undefined for anything else, or if it cannot be had. */
export async function imageUrl(link: string): Promise<string | undefined> {
  const source = sourceOf(link);
  if (source === undefined || 'dataUrl' in source) return source?.dataUrl;
  const { paths } = source;
  const query = { queryKey: ['image', paths], queryFn: () => load(paths), staleTime: STALE_MS };
  return (await queryClient.query(query).catch(() => null)) ?? undefined;
}

/** The same, and undefined while it loads. */
export function useImageUrl(link: string | undefined): string | undefined {
  const source = sourceOf(link ?? '');
  const paths = source && 'paths' in source ? source.paths : undefined;
  const { data } = useQuery({
    queryKey: ['image', paths],
    queryFn: paths ? () => load(paths) : skipToken,
    staleTime: STALE_MS,
  });
  return source && 'dataUrl' in source ? source.dataUrl : (data ?? undefined);
}
